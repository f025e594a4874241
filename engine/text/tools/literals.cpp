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

bool isHighSurrogate(std::string_view escape) {
    return escape.size() == 6 && (escape.starts_with("\\ud") || escape.starts_with("\\uD")) &&
           std::string_view("89abAB").find(escape[3]) != std::string_view::npos;
}

} // namespace

bool LiteralReader::accept(std::string_view piece) {
    const std::string_view before = rest;
    for (const char byte : withoutWhiteSpace(withTokensMarked(piece, tokenizer_))) {
        skipSpace();
        if (!startsWith({&byte, 1})) {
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

bool LiteralReader::isAtBlockEnd() const {
    return (!syntax_.close.empty() && isAt(syntax_.close)) || (!syntax_.open.empty() && isAt(syntax_.open)) ||
           (end_ == End::Whole && isAtEnd());
}

bool LiteralReader::startsWith(std::string_view bytes) const {
    if (rest.size() < bytes.size() && bytes.starts_with(rest))
        reachEnd();
    return rest.starts_with(bytes);
}

std::string_view LiteralReader::take(std::size_t size) {
    if (size > rest.size()) {
        reachEnd();
        throw Malformed();
    }
    return std::exchange(rest, rest.substr(size)).substr(0, size);
}

std::string_view LiteralReader::peekUntil(std::string_view ends, std::size_t longest) const {
    const std::string_view start = rest.substr(0, longest);
    const std::size_t size = start.find_first_of(ends);
    if (size == std::string_view::npos && start.size() < longest)
        reachEnd();
    return start.substr(0, size);
}

std::string LiteralReader::until(std::string_view piece) {
    const std::string end = withTokensMarked(piece, tokenizer_);
    std::string text = withoutMarks(take(rest.find(end)));
    take(end.size());
    return text;
}

std::string LiteralReader::word() {
    skipSpace();
    const std::size_t size = peekUntil(" \t\r\n\"'<>()[]{},:=\xFF").size();
    if (size == 0)
        throw Malformed();
    return std::string(take(size));
}

std::string LiteralReader::key() {
    const auto quoted = string();
    return quoted ? *quoted : syntax_.arguments == Arguments::Quoted ? bareText(":}") : word();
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
        const std::string name = key();
        expect(assignment);
        addMember(object, name, value(depth + 1));
        comma(end);
    }
    return object;
}

bool LiteralReader::comma(std::string_view end) {
    const bool hasComma = accept(",");
    if (!hasComma && !isAt(end))
        throw Malformed();
    return hasComma;
}

void LiteralReader::skipSpace() {
    rest.remove_prefix(std::min(rest.find_first_not_of(whiteSpace), rest.size()));
}

void LiteralReader::reachEnd() const {
    if (end_ == End::Growing)
        throw Unfinished();
}

Json LiteralReader::items(std::string_view end, int depth) {
    Json list = Json::array();
    bool hasComma = false;
    while (!accept(end)) {
        list.push_back(value(depth + 1));
        hasComma = comma(end);
    }
    // In Python, it takes a comma to make a tuple.
    return end == ")" && list.size() == 1 && !hasComma ? list.front() : list;
}

std::optional<std::string> LiteralReader::string() {
    const auto quote = openString();
    if (!quote)
        return std::nullopt;
    StringPart part = stringPart(*quote);
    if (!part.isLast)
        throw Unfinished();
    return std::move(part.text);
}

std::optional<LiteralReader::Quote> LiteralReader::openString() {
    if (syntax_.arguments == Arguments::Quoted && accept(syntax_.quote))
        return Quote{withTokensMarked(syntax_.quote, tokenizer_), Quote::Escapes::None};
    if (!isAt("\"") && !isAt("'"))
        return std::nullopt;
    skipSpace();
    const bool isPython = rest.starts_with('\'') || syntax_.arguments == Arguments::Keywords;
    return Quote{std::string(take(isPython && startsWith(std::string(3, rest.front())) ? 3 : 1)),
                 isPython ? Quote::Escapes::Python : Quote::Escapes::Json};
}

LiteralReader::StringPart LiteralReader::stringPart(const Quote& quote) {
    if (quote.escapes == Quote::Escapes::None)
        return unescapedPart(quote.close);
    const std::size_t sizeBefore = rest.size();
    // Spelt again as JSON, for its escapes.
    std::string json = "\"";
    std::pair certain{rest, json.size()};
    bool isLast = true;
    try {
        while (!startsWith(quote.close)) {
            const std::string spelling = jsonSpelling(quote.escapes == Quote::Escapes::Python);
            json += spelling;
            // Half of a pair means nothing until what follows it is known.
            if (!spelling.empty() && !isHighSurrogate(spelling))
                certain = {rest, json.size()};
        }
        take(quote.close.size());
    } catch (const Unfinished&) {
        if (certain.first.size() == sizeBefore)
            throw;
        rest = certain.first;
        json.resize(certain.second);
        isLast = false;
    }
    const Json text = Json::parse(withoutLoneSurrogates(withoutMarks(json)) + '"', nullptr, false);
    if (!text.is_string())
        throw Malformed();
    return {text.get<std::string>(), isLast};
}

LiteralReader::StringPart LiteralReader::unescapedPart(std::string_view close) {
    std::size_t size = rest.find(close);
    if (size == std::string_view::npos && end_ == End::Growing) {
        for (size = rest.size() - std::min(rest.size(), close.size()); !close.starts_with(rest.substr(size));)
            ++size;
        if (size == 0)
            throw Unfinished();
        return {withoutMarks(take(size))};
    }
    StringPart part{withoutMarks(take(size)), true};
    take(close.size());
    return part;
}

std::string LiteralReader::jsonSpelling(bool isPython) {
    const char byte = take(1)[0];
    if (byte == '\\' && (isPython || startsWith("'")))
        return pythonEscape();
    if (byte == '\\')
        return std::string("\\").append(take(startsWith("u") ? 5 : 1));
    if (byte == '"' || static_cast<unsigned char>(byte) < ' ')
        return jsonEscape(static_cast<unsigned char>(byte));
    return {byte};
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

void addMember(Json& object, const std::string& key, Json value) {
    object.get_ref<Json::object_t&>().emplace_back(key, std::move(value));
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

std::string withJsonEscapes(std::string_view text) {
    const std::string quoted = toJsonText(std::string(text));
    return quoted.substr(1, quoted.size() - 2);
}

} // namespace parlor
