#include "engine/text/json_escapes.h"

#include <charconv>

namespace parlor {
namespace {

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
