#include "engine/text/jinja/json.h"

#include "engine/base/fail.h"
#include "engine/formats/limits.h"
#include "engine/text/jinja/operators.h"
#include "engine/text/jinja/printing.h"
#include "engine/text/jinja/strings.h"

#include <nlohmann/json.hpp>

#include <cmath>

namespace parlor::jinja {
namespace {

using Json = nlohmann::ordered_json;

struct Writer {
    bool isAscii = false;
    bool sortsKeys = false;
    std::optional<Text> indent = {};
    Text itemSeparator = Text(", ");
    Text keySeparator = Text(": ");
    Text out = {};

    void write(const Value& value, int depth) {
        if (value.isString())
            writeString(value.text());
        else if (value.isDict())
            writeDict(sortsKeys ? sortedByKey(value.entries()) : value.entries(), depth);
        else if (value.isList() && (value.listKind() == ListKind::List || value.listKind() == ListKind::Tuple))
            writeList(value.items(), depth);
        else
            out.append(scalar(value));
    }

    static Text scalar(const Value& value) {
        if (value.isNone())
            return Text("null");
        if (value.type() == Value::Type::Boolean)
            return Text(value.isTrue() ? "true" : "false");
        if (!value.isNumber())
            fail("{} cannot be written as JSON", value.describe());
        if (!std::isfinite(value.real()))
            return Text(std::isnan(value.real()) ? "NaN" : value.real() < 0 ? "-Infinity" : "Infinity");
        return toText(value);
    }

    void writeString(const Text& text) {
        const Text escaped = rewrite(text, [&](std::string& bytes, std::string_view character) {
            const auto code = static_cast<std::uint32_t>(codePoint(character));
            const std::size_t letter = std::string_view("\"\\\n\r\t\b\f").find(character.front());
            if (letter != std::string_view::npos)
                bytes.append("\\").push_back("\"\\nrtbf"[letter]);
            else if (code >= ' ' && (code <= '~' || !isAscii))
                bytes += character;
            else if (code <= 0xFFFF)
                bytes += fmt::format("\\u{:04x}", code);
            else
                bytes += fmt::format("\\u{:04x}\\u{:04x}", 0xD800 + ((code - 0x10000) >> 10), 0xDC00 + (code & 0x3FF));
        });
        out.append("\"").append(escaped).append("\"");
    }

    void writeList(const Items& items, int depth) {
        out.append("[");
        for (const Value& item : items) {
            startItem(&item == items.data(), depth + 1);
            write(item, depth + 1);
        }
        if (!items.empty())
            startLine(depth);
        out.append("]");
    }

    void writeDict(const Entries& entries, int depth) {
        out.append("{");
        for (const auto& entry : entries) {
            startItem(&entry == entries.data(), depth + 1);
            writeString(entry.first.isString() ? entry.first.text() : scalar(entry.first));
            out.append(keySeparator);
            write(entry.second, depth + 1);
        }
        if (!entries.empty())
            startLine(depth);
        out.append("}");
    }

    void startItem(bool isFirst, int depth) {
        if (!isFirst)
            out.append(itemSeparator);
        startLine(depth);
    }

    void startLine(int depth) {
        if (!indent)
            return;
        out.append("\n");
        for (; depth > 0; --depth)
            out.append(*indent);
    }
};

} // namespace

Value fromJson(const Json& json, Origin origin) {
    if (json.is_array()) {
        Items items;
        for (const Json& item : json)
            items.push_back(fromJson(item, origin));
        return items;
    }
    if (json.is_object()) {
        Entries entries;
        for (auto entry = json.begin(); entry != json.end(); ++entry)
            entries.emplace_back(Text(entry.key(), origin), fromJson(entry.value(), origin));
        return Value(std::move(entries));
    }
    if (json.is_string())
        return Text(json.get_ref<const std::string&>(), origin);
    if (json.is_boolean())
        return json.get<bool>();
    if (json.is_number_float() || (json.is_number_unsigned() && json.get<std::int64_t>() < 0))
        return json.get<double>();
    return json.is_number() ? Value(json.get<std::int64_t>()) : Value(nullptr);
}

Value parseJson(std::string_view text, Origin origin, std::string_view what) try {
    checkJson(what, text, limits::requestJson);
    return fromJson(Json::parse(withoutLoneSurrogates(text)), origin);
} catch (const Json::exception& error) {
    refuseJson(what, error);
}

Value toJson(const Value& value, const Arguments& arguments) {
    const auto [ascii, indent, separators, sorted] =
        arguments.bind("ensure_ascii", "indent", "separators", "sort_keys");
    Writer writer{.isAscii = ascii.isTrue(), .sortsKeys = sorted.isTrue()};
    if (indent.isSet()) {
        writer.indent = toText(indent.isString() ? indent : apply(Operator::Multiply, Text(" "), indent));
        writer.itemSeparator = Text(",");
    }
    if (separators.isSet()) {
        writer.itemSeparator = getItem(separators, Value::number(0)).text();
        writer.keySeparator = getItem(separators, Value::number(1)).text();
    }
    writer.write(value, 0);
    return std::move(writer.out);
}

} // namespace parlor::jinja
