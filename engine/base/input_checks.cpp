#include "engine/base/input_checks.h"

#include "engine/base/fail.h"

#include <charconv>
#include <vector>

namespace parlor {
namespace {

/// The quote that closes the string which opens at `at`, or the text's end.
std::size_t endOfString(std::string_view text, std::size_t at) {
    for (++at; at < text.size() && text[at] != '"'; ++at)
        at += text[at] == '\\' ? 1 : 0;
    return at;
}

constexpr std::size_t escapeSize = 6;

enum class Half { None, High, Low };

Half halfAt(std::string_view json, std::size_t at) {
    const std::string_view escape = json.substr(at, escapeSize);
    unsigned code = 0;
    if (escape.starts_with("\\u"))
        std::from_chars(escape.data() + 2, escape.data() + escape.size(), code, 16);
    return (code & 0xFC00) == 0xD800 ? Half::High : (code & 0xFC00) == 0xDC00 ? Half::Low : Half::None;
}

} // namespace

void limits::refuse(std::string_view subject, std::uint64_t most, std::string_view things) {
    fail("{} has more than {} {}, which is Parlor's limit.", subject, most, things);
}

std::string excessIn(std::string_view text, const JsonLimits& limits) {
    if (text.size() > limits.bytes)
        return fmt::format("has more than {} bytes.", limits.bytes);
    std::vector<std::size_t> members = {0}; // Of each bracket that is open.
    std::size_t values = 0;
    for (std::size_t at = 0, stretchStart = 0; at < text.size(); ++at) {
        const char byte = text[at];
        if (byte == '"') {
            stretchStart = at;
            at = endOfString(text, at);
        } else if (byte == '{' || byte == '[') {
            members.push_back(0);
            if (members.size() > limits.nesting + 1)
                return fmt::format("nests more than {} levels deep.", limits.nesting);
        } else if ((byte == '}' || byte == ']') && members.size() > 1) {
            members.pop_back();
        } else if (byte == ':' && ++members.back() > limits.members) {
            return fmt::format("has an object with more than {} members.", limits.members);
        }
        if ((byte == ',' || byte == '{' || byte == '[') && ++values > limits.values)
            return fmt::format("has more than {} values.", limits.values);
        if (at - stretchStart > limits.stretchBytes)
            return fmt::format("has more than {} bytes from one string to the next.", limits.stretchBytes);
    }
    return {};
}

void checkJson(std::string_view subject, std::string_view text, const JsonLimits& limits) {
    if (const std::string excess = excessIn(text, limits); !excess.empty())
        fail("{} {} That is Parlor's limit.", subject, excess);
}

void refuseJson(std::string_view subject, const std::exception& parserError) {
    const std::string_view reason = parserError.what();
    fail("{} is not valid JSON: {:.300}", subject, reason.substr(reason.find(']') + 2));
}

std::string withoutLoneSurrogates(std::string_view json) {
    std::string mended(json);
    // Each step passes over the escaped character, which may be a backslash.
    for (std::size_t at = json.find('\\'); at != std::string_view::npos; at = json.find('\\', at + 2)) {
        const Half half = halfAt(json, at);
        if (half == Half::High && halfAt(json, at + escapeSize) == Half::Low)
            at += escapeSize;
        else if (half != Half::None)
            mended.replace(at, escapeSize, "\\ufffd");
    }
    return mended;
}

} // namespace parlor
