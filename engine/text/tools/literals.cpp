#include "engine/text/tools/literals.h"

#include "engine/base/input_checks.h"
#include "engine/text/tokenizers/unicode.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <charconv>
#include <utility>

namespace parlor {
namespace {

using Json = LiteralReader::Json;
using Arguments = ToolSyntax::Arguments;

constexpr std::string_view digits = "0123456789";
constexpr int deepest = 64;

/// Python also writes +1, .5 and 1., and reads 007.
std::string asJsonNumber(std::string text) {
    const bool isNegative = text.starts_with('-');
    text.erase(0, isNegative || text.starts_with('+') ? 1 : 0);
    if (text.find_first_of(digits) > 1)
        return {};
    text.insert(0, text.starts_with('.') ? "0" : "").append(text.ends_with('.') ? "0" : "");
    const std::size_t wholeDigits = std::min(text.find_first_not_of(digits), text.size());
    if (wholeDigits == 0)
        return {};
    text.erase(0, std::min(text.find_first_not_of('0'), wholeDigits - 1));
    return isNegative ? "-" + text : text;
}

std::optional<Json> scalarIn(const std::string& text) {
    if (text == "true" || text == "True" || text == "TRUE")
        return Json(true);
    if (text == "false" || text == "False" || text == "FALSE")
        return Json(false);
    if (text == "null" || text == "None" || text == "NULL")
        return Json();
    const std::string spelt = asJsonNumber(text);
    Json number = Json::parse(spelt, nullptr, false);
    if (!number.is_number())
        return std::nullopt;
    const bool isRounded = number.is_number_float() && spelt.find_first_of(".eE") == std::string_view::npos;
    return isRounded ? Json::binary({spelt.begin(), spelt.end()}) : number;
}

std::string jsonEscape(std::uint32_t code) {
    if (code > 0x10FFFF)
        throw Malformed();
    if (code <= 0xFFFF)
        return fmt::format("\\u{:04x}", code);
    return fmt::format("\\u{:04x}\\u{:04x}", 0xD800 + ((code - 0x10000) >> 10), 0xDC00 + (code & 0x3FF));
}

} // namespace

bool LiteralReader::accept(std::string_view piece) {
    const std::string_view before = rest;
    for (const char byte : withoutWhiteSpace(withTokensMarked(piece, tokenizer_))) {
        skipSpace();
        if (!rest.starts_with(byte)) {
            rest = before;
            return false;
        }
        take(1);
    }
    return true;
}

void LiteralReader::expect(std::string_view piece) {
    if (!accept(piece))
        throw Malformed();
}

bool LiteralReader::isAtEnd() const {
    return rest.find_first_not_of(whiteSpace) == std::string_view::npos;
}

std::string LiteralReader::until(std::string_view piece) {
    const std::string end = withTokensMarked(piece, tokenizer_);
    std::string text = withoutMarks(take(rest.find(end)));
    take(end.size());
    return text;
}

std::string LiteralReader::word() {
    skipSpace();
    const std::size_t size = std::min(rest.find_first_of(" \t\r\n\"'<>()[]{},:=\xFF"), rest.size());
    if (size == 0)
        throw Malformed();
    return std::string(take(size));
}

Json LiteralReader::value(int depth) {
    if (depth > deepest)
        throw Malformed();
    if (auto text = string())
        return *text;
    if (accept("{"))
        return members(":", "}", depth);
    if (accept("["))
        return items("]", depth);
    if (accept("("))
        return items(")", depth);
    const bool mayBeString = syntax_.arguments == Arguments::Quoted;
    const std::string text = mayBeString ? bareText(",]}") : word();
    auto scalar = scalarIn(text);
    if (!scalar && !mayBeString)
        throw Malformed();
    return scalar ? std::move(*scalar) : Json(text);
}

Json LiteralReader::members(std::string_view assignment, std::string_view end, int depth) {
    Json object = Json::object();
    while (!accept(end)) {
        const auto quoted = string();
        const std::string key = quoted ? *quoted : syntax_.arguments == Arguments::Quoted ? bareText(":}") : word();
        expect(assignment);
        object[key] = value(depth + 1);
        if (!accept(",") && !isAt(end))
            throw Malformed();
    }
    return object;
}

void LiteralReader::skipSpace() {
    rest.remove_prefix(std::min(rest.find_first_not_of(whiteSpace), rest.size()));
}

std::string_view LiteralReader::take(std::size_t size) {
    if (size > rest.size())
        throw Malformed();
    return std::exchange(rest, rest.substr(size)).substr(0, size);
}

Json LiteralReader::items(std::string_view end, int depth) {
    Json list = Json::array();
    bool hasComma = false;
    while (!accept(end)) {
        list.push_back(value(depth + 1));
        hasComma = accept(",");
        if (!hasComma && !isAt(end))
            throw Malformed();
    }
    // In Python, it takes a comma to make a tuple.
    return end == ")" && list.size() == 1 && !hasComma ? list.front() : list;
}

std::optional<std::string> LiteralReader::string() {
    if (syntax_.arguments == Arguments::Quoted && accept(syntax_.quote))
        return until(syntax_.quote);
    if (!isAt("\"") && !isAt("'"))
        return std::nullopt;
    skipSpace();
    const bool isPython = rest.starts_with('\'') || syntax_.arguments == Arguments::Keywords;
    const std::string_view quote = take(isPython && rest.starts_with(std::string(3, rest.front())) ? 3 : 1);
    // Spelt again as JSON, for its escapes.
    std::string json = "\"";
    while (!rest.starts_with(quote)) {
        const char byte = take(1)[0];
        if (byte == '\\' && (isPython || rest.starts_with('\'')))
            json += pythonEscape();
        else if (byte == '\\')
            json.append("\\").append(take(1));
        else if (byte == '"' || static_cast<unsigned char>(byte) < ' ')
            json += jsonEscape(static_cast<unsigned char>(byte));
        else
            json += byte;
    }
    take(quote.size());
    const Json text = Json::parse(withoutLoneSurrogates(withoutMarks(json)) + '"', nullptr, false);
    if (!text.is_string())
        throw Malformed();
    return text.get<std::string>();
}

std::string LiteralReader::pythonEscape() {
    const auto number = [&](std::size_t size, int base) {
        const std::string_view text = take(size);
        std::uint32_t code = 0;
        if (std::from_chars(text.data(), text.data() + text.size(), code, base).ptr != text.data() + size)
            throw Malformed();
        return jsonEscape(code);
    };
    if (const std::size_t octal = std::min<std::size_t>(rest.substr(0, 3).find_first_not_of("01234567"), 3); octal > 0)
        return number(octal, 8);
    const char letter = rest.front();
    // Python keeps the backslash of an escape that it does not know, as in a pattern's \d.
    if (std::string_view("xuUav'\n\"\\bfnrt").find(letter) == std::string_view::npos)
        return "\\\\";
    take(1);
    switch (letter) {
    case 'x':
        return number(2, 16);
    case 'u':
        return number(4, 16);
    case 'U':
        return number(8, 16);
    case 'a':
        return jsonEscape('\a');
    case 'v':
        return jsonEscape('\v');
    case '\'':
        return "'";
    case '\n':
        return "";
    default:
        return {'\\', letter};
    }
}

std::string LiteralReader::bareText(std::string_view ends) {
    skipSpace();
    const std::string_view text = withoutTrailingSpace(take(rest.find_first_of(std::string(ends) + tokenStart)));
    if (text.empty())
        throw Malformed();
    return std::string(text);
}

std::string toJsonText(const Json& value) {
    if (value.is_binary())
        return {value.get_binary().begin(), value.get_binary().end()};
    if (!value.is_structured())
        return value.dump(-1, ' ', false, Json::error_handler_t::replace);
    std::string text;
    for (const auto& item : value.items()) {
        text += text.empty() ? "" : ",";
        text += value.is_object() ? toJsonText(item.key()) + ":" : "";
        text += toJsonText(item.value());
    }
    return value.is_object() ? "{" + text + "}" : "[" + text + "]";
}

} // namespace parlor
