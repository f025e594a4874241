#include "engine/text/jinja/printing.h"

#include "engine/base/fail.h"
#include "engine/text/jinja/budget.h"
#include "engine/text/jinja/strings.h"

#include <algorithm>
#include <charconv>

namespace parlor::jinja {
namespace {

void printQuoted(Text& out, const Text& text) {
    const std::string_view quote =
        text.view().find('\'') != std::string_view::npos && text.view().find('"') == std::string_view::npos ? "\""
                                                                                                            : "'";
    const Text escaped = rewrite(text, [&](std::string& bytes, std::string_view character) {
        const auto code = static_cast<std::uint32_t>(codePoint(character));
        if (character == quote || character == "\\")
            bytes.append("\\").append(character);
        else if (isPrintable(code))
            bytes += character;
        else if (code == '\n' || code == '\r' || code == '\t')
            bytes += code == '\n' ? "\\n" : code == '\r' ? "\\r" : "\\t";
        else if (code <= 0xFF)
            bytes += fmt::format("\\x{:02x}", code);
        else
            bytes += code <= 0xFFFF ? fmt::format("\\u{:04x}", code) : fmt::format("\\U{:08x}", code);
    });
    out.append(quote).append(escaped).append(quote);
}

void printRepr(Text& out, const Value& value) {
    if (value.isString())
        printQuoted(out, value.text());
    else if (value.isUndefined())
        out.append("Undefined");
    else
        print(out, value);
}

void printList(Text& out, const Value& list) {
    const bool isTuple = list.listKind() == ListKind::Tuple;
    if (!isTuple && list.listKind() != ListKind::List)
        fail("printing {} is not supported", list.describe());
    out.append(isTuple ? "(" : "[");
    std::string_view separator;
    for (const Value& item : list.items()) {
        printRepr(out.append(separator), item);
        separator = ", ";
    }
    out.append(!isTuple ? "]" : list.items().size() == 1 ? ",)" : ")");
}

void printDict(Text& out, const Entries& entries) {
    out.append("{");
    std::string_view separator;
    for (const auto& [key, value] : entries) {
        printRepr(out.append(separator), key);
        printRepr(out.append(": "), value);
        separator = ", ";
    }
    out.append("}");
}

std::optional<std::size_t> parseIndex(std::string_view digits) {
    std::size_t index = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), index);
    return error == std::errc() && end == digits.data() + digits.size() ? std::optional(index) : std::nullopt;
}

void printConversion(Text& out, std::string_view conversion, const Value& value) {
    if (conversion == "s")
        return print(out, value);
    if (conversion == "r")
        return printRepr(out, value);
    if (conversion == "d" || conversion == "i")
        return print(out, value.integer());
    std::optional<std::size_t> precision;
    if (conversion.ends_with('f') && (conversion == "f" || conversion.starts_with('.')))
        precision = conversion == "f" ? 6 : parseIndex(conversion.substr(1, conversion.size() - 2));
    if (!precision || *precision > 100)
        fail("the conversion '%{}' is not supported", conversion);
    out.append(fmt::format("{:.{}f}", value.real(), *precision));
}

const Value& findField(std::string_view field, const Arguments& arguments, std::size_t& nextIndex) {
    const auto index = field.empty() ? nextIndex++ : parseIndex(field);
    if (index && *index < arguments.positional.size())
        return arguments.positional[*index];
    Budget::spend(arguments.named.size());
    for (const auto& [name, value] : arguments.named)
        if (name == field)
            return value;
    fail("the field '{{{}}}' of format() has no value, or is not supported", field);
}

} // namespace

void print(Text& out, const Value& value) {
    switch (value.type()) {
    case Value::Type::Undefined:
        break;
    case Value::Type::None:
        out.append("None");
        break;
    case Value::Type::Boolean:
        out.append(value.isTrue() ? "True" : "False");
        break;
    case Value::Type::Integer:
        out.append(std::to_string(value.integer()));
        break;
    case Value::Type::Float: {
        // fmt chooses the same digits as Python, and turns to an exponent at the same sizes.
        const std::string digits = fmt::format("{}", value.real());
        out.append(digits).append(digits.find_first_of(".en") == std::string_view::npos ? ".0" : "");
        break;
    }
    case Value::Type::String:
        out.append(value.text());
        break;
    case Value::Type::List:
        printList(out, value);
        break;
    case Value::Type::Dict:
        printDict(out, value.entries());
        break;
    case Value::Type::Object:
        fail("printing {} is not supported", value.describe());
    }
}

Text toText(const Value& value) {
    Text text;
    print(text, value);
    return text;
}

Text join(const Items& items, const Text& separator) {
    Text text;
    for (const Value& item : items)
        print(&item == items.data() ? text : text.append(separator), item);
    return text;
}

Text formatPercent(const Text& pattern, const Value& values) {
    const Items items = values.isList() && values.listKind() == ListKind::Tuple ? values.items() : Items(1, values);
    const std::string_view bytes = pattern.view();
    Text out;
    std::size_t used = 0;
    std::size_t done = 0;
    for (std::size_t at = 0; (at = bytes.find('%', done)) != std::string_view::npos;) {
        out.append(pattern, done, at);
        done = std::min(bytes.find_first_not_of("0123456789.+-# ", at + 1), bytes.size() - 1) + 1;
        const std::string_view conversion = bytes.substr(at + 1, done - at - 1);
        if (conversion == "%")
            out.append(pattern, at, at + 1);
        else if (used < items.size())
            printConversion(out, conversion, items[used++]);
        else
            fail("a format has more conversions than values");
    }
    if (used < items.size())
        fail("a format has more values than conversions");
    out.append(pattern, done, bytes.size());
    return out;
}

Text formatBraces(const Text& pattern, const Arguments& arguments) {
    const std::string_view bytes = pattern.view();
    Text out;
    std::size_t nextIndex = 0;
    std::size_t done = 0;
    for (std::size_t at = 0; (at = bytes.find_first_of("{}", done)) != std::string_view::npos;) {
        if (at + 1 < bytes.size() && bytes[at + 1] == bytes[at]) {
            out.append(pattern, done, at + 1);
            done = at + 2;
            continue;
        }
        const std::size_t close = bytes.find('}', at);
        if (close == at || close == std::string_view::npos)
            fail("a format has an unmatched brace");
        print(out.append(pattern, done, at), findField(bytes.substr(at + 1, close - at - 1), arguments, nextIndex));
        done = close + 1;
    }
    out.append(pattern, done, bytes.size());
    return out;
}

} // namespace parlor::jinja
