#include "app/tools/mcp/call_headers.h"

#include "app/tools/mcp/support.h"

#include <QSet>

namespace parlor::app::mcp {
namespace {

QByteArray headerValueOf(const QByteArray& text) {
    const bool isPlain = std::ranges::all_of(text, [](char byte) { return byte >= ' ' && byte <= '~'; }) &&
                         text == text.trimmed() && !(text.startsWith("=?base64?") && text.endsWith("?="));
    // Qt takes a null value for the removal of a header.
    return isPlain ? QByteArray(text.constData()) : "=?base64?" + text.toBase64() + "?=";
}

struct MarkFinder {
    /// A mark is in its place only if nothing but "properties" leads to it.
    void search(const Json& schema, const Json& value, bool isInPlace) {
        if (memberOf(schema, "x-mcp-header").is_string())
            add(schema, value, isInPlace);
        if (!schema.is_structured())
            return;
        for (auto member = schema.begin(); member != schema.end(); ++member) {
            if (!schema.is_object() || member.key() != "properties" || !member->is_object()) {
                search(*member, {}, false);
                continue;
            }
            for (auto property = member->begin(); property != member->end(); ++property)
                search(*property, memberOf(value, property.key().c_str()), isInPlace);
        }
    }

    void add(const Json& schema, const Json& value, bool isInPlace) {
        const QString name = textIn(schema, "x-mcp-header");
        const QString type = textIn(schema, "type");
        if (!isInPlace || !isHeaderName(name) || names.contains(name.toLower()) ||
            (type != "string" && type != "integer" && type != "boolean"))
            refuse(Text::tr("Its x-mcp-header \"%1\" is not allowed there.").arg(name.left(100)));
        names << name.toLower();
        if (value.is_primitive() && !value.is_null())
            headers["Mcp-Param-" + name.toUtf8()] =
                headerValueOf(value.is_string() ? QByteArray::fromStdString(value.get<std::string>()) : bytesOf(value));
    }

    Headers headers;
    QSet<QString> names;
};

} // namespace

Headers headersOfCall(const QString& tool, const Json& schema, const Json& arguments) {
    MarkFinder finder;
    finder.search(schema, arguments, true);
    finder.headers["Mcp-Name"] = headerValueOf(tool.toUtf8());
    return finder.headers;
}

} // namespace parlor::app::mcp
