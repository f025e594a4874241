#include "app/history/chatgpt_citations.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QRegularExpression>
#include <QUrl>

namespace parlor::app {
namespace {

/// Empty unless it is a web page.
QString linkToSource(const QJsonValue& source) {
    const QUrl url(source["url"].toString());
    if (!url.scheme().startsWith("http") || url.host().isEmpty())
        return {};
    return "([" + url.host() + "](<" + url.toString(QUrl::FullyEncoded) + ">))";
}

/// What each mark stands for, each time that it comes.
QHash<QString, QStringList> meaningsOfMarks(const QString& text, const QJsonObject& metadata) {
    QHash<QString, QStringList> meanings;
    for (const QJsonValue reference : metadata["content_references"].toArray()) {
        const QString alternative = reference["alt"].toString();
        if (const QString meaning = alternative.isEmpty() ? linkToSource(reference) : alternative; !meaning.isEmpty())
            meanings[reference["matched_text"].toString()] << meaning;
    }
    // Older replies have only these, whose places count code points.
    constexpr qint64 longestMark = 200;
    const QJsonArray citations = metadata["citations"].toArray();
    const std::u32string points = citations.isEmpty() ? std::u32string() : text.toStdU32String();
    for (const QJsonValue citation : citations) {
        const qint64 start = citation["start_ix"].toInt();
        const qint64 size = citation["end_ix"].toInt() - start;
        const QString link = linkToSource(citation["metadata"]);
        if (!link.isEmpty() && start >= 0 && start < std::ssize(points) && size > 0 && size <= longestMark)
            meanings[QString::fromStdU32String(points.substr(start, size))] << link;
    }
    return meanings;
}

/// The mark of a person, a place or a product holds a list whose second item is the name.
QString nameInMark(const QString& mark) {
    const QString list = mark.chopped(1).section(QChar(0xE202), 1);
    return QJsonDocument::fromJson(list.toUtf8())[1].toString();
}

} // namespace

CitedText withCitationsAsLinks(const QString& text, const QJsonObject& metadata) {
    // U+E200 and U+E201 enclose a mark, whose fields U+E202 parts. The next four only say what a citation supports.
    static const QRegularExpression marks(
        R"(\x{E200}[^\x{E200}\x{E201}]*+\x{E201}|【[^【】†]*+†[^【】]*+】|[\x{E200}-\x{E206}])");
    QHash<QString, QStringList> meanings = meaningsOfMarks(text, metadata);
    CitedText cited;
    qsizetype done = 0;
    for (const QRegularExpressionMatch& match : marks.globalMatch(text)) {
        cited.text += QStringView(text).sliced(done, match.capturedStart() - done);
        done = match.capturedEnd();
        const QString mark = match.captured();
        if (mark.size() == 1)
            continue;
        QStringList& known = meanings[mark];
        const QString meaning = known.isEmpty() ? nameInMark(mark) : known.takeFirst();
        cited.lost += meaning.isEmpty() ? 1 : 0;
        if (meaning.startsWith("([") && !cited.text.isEmpty() && !cited.text.back().isSpace())
            cited.text += u' ';
        cited.text += meaning;
    }
    cited.text += QStringView(text).sliced(done);
    return cited;
}

} // namespace parlor::app
