#include "app/tools/mcp/snippet.h"

#include "app/tools/mcp/support.h"

#include <QRegularExpression>

namespace parlor::app::mcp {
namespace {

bool isCurledQuote(QChar character) {
    return character == u'“' || character == u'”' || character == u'„';
}

/// Curled quotes within plain ones are part of the string.
qsizetype endOfString(const QString& text, qsizetype start) {
    qsizetype at = start + 1;
    while (at < text.size() && text[at] != u'"' && !(isCurledQuote(text[start]) && isCurledQuote(text[at])))
        at += text[at] == u'\\' ? 2 : 1;
    return std::min(at, text.size());
}

qsizetype endOfComment(const QString& text, qsizetype start) {
    const bool isBlock = text[start + 1] == u'*';
    const qsizetype end = isBlock ? text.indexOf("*/", start + 2) : text.indexOf(u'\n', start);
    return end < 0 ? text.size() : end + (isBlock ? 2 : 0);
}

bool looksLikeServer(const Json& value) {
    return std::ranges::any_of(std::array{"command", "url", "serverUrl", "httpUrl"},
                               [&](const char* key) { return memberOf(value, key).is_string(); });
}

} // namespace

TidyJson tidied(const QString& text) {
    QString tidy;
    bool hadComments = false;
    qsizetype lastSign = -1;
    const auto dropComma = [&] {
        if (lastSign >= 0 && tidy[lastSign] == u',')
            tidy[lastSign] = u' ';
    };
    for (qsizetype at = 0; at < text.size(); ++at) {
        const QChar next = text[at];
        if (const QStringView two = QStringView(text).mid(at, 2); two == u"//" || two == u"/*") {
            const qsizetype end = endOfComment(text, at);
            tidy += u' ' + QString(QStringView(text).mid(at, end - at).count(u'\n'), u'\n');
            hadComments = true;
            at = end - 1;
        } else if (next.isSpace() || next.category() == QChar::Other_Format) {
            tidy += next == u'\n' ? u'\n' : u' ';
        } else if (next == u'"' || isCurledQuote(next)) {
            const qsizetype end = endOfString(text, at);
            tidy += u'"' + text.mid(at + 1, end - at - 1) + (end < text.size() ? "\"" : "");
            lastSign = -1;
            at = end;
        } else {
            if (next == u'}' || next == u']')
                dropComma();
            lastSign = tidy.size();
            tidy += next;
        }
    }
    dropComma();
    return {tidy.toUtf8(), hadComments};
}

Json* serversIn(Json& document) {
    for (const char* key : {"mcpServers", "servers"})
        if (document.contains(key) && !looksLikeServer(document[key]))
            return &document[key];
    // As in VS Code's settings.
    return memberOf(document, "mcp").contains("servers") ? &document["mcp"]["servers"] : nullptr;
}

Json serversOfSnippet(const QString& snippet) {
    static const QRegularExpression fence(R"(^\s*(?:```|~~~)[^\n{"]*([\s\S]*?)(?:(?:```|~~~)\s*$|\z))",
                                          QRegularExpression::MultilineOption);
    const QRegularExpressionMatch fenced = fence.match(snippet);
    QByteArray text = tidied(fenced.hasMatch() ? fenced.captured(1) : snippet).text;
    if (text.trimmed().isEmpty() || text.trimmed().startsWith('"'))
        text = '{' + text + '}';
    Json document = parseJson(Text::tr("The text"), text);
    if (looksLikeServer(document))
        refuse(Text::tr("The server needs a name. Put one before it, as in \"files\": {\"command\": …}."));
    const Json* named = serversIn(document);
    const Json& servers = named != nullptr ? *named : document;
    if (!servers.is_object() || servers.empty())
        refuse(Text::tr("The text holds no server. Paste what its README shows for \"mcpServers\"."));
    return servers;
}

} // namespace parlor::app::mcp
