#include "app/tools/tool.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QRegularExpression>

namespace parlor::app {
namespace {

QByteArray asJsonString(const QString& text) {
    return QJsonDocument(QJsonArray{text}).toJson(QJsonDocument::Compact).mid(1).chopped(1);
}

/// The start says most of what a result is, so it gets two thirds.
QString withMiddleCut(const QString& text, qsizetype kept) {
    if (kept >= text.size())
        return text;
    qsizetype from = kept - kept / 3;
    qsizetype to = text.size() - kept / 3;
    from -= from > 0 && text[from].isLowSurrogate() ? 1 : 0;
    to += to < text.size() && text[to].isLowSurrogate() ? 1 : 0;
    const QString note = QString("[%1 characters were cut here, for want of room.]").arg(to - from);
    return kept == 0 ? note : text.left(from) + u'\n' + note + u'\n' + text.mid(to);
}

} // namespace

std::string definitionsOf(const QList<Tool>& tools) {
    QByteArrayList definitions;
    for (const Tool& tool : tools)
        definitions << R"({"type":"function","function":{"name":)" + asJsonString(tool.name) + R"(,"description":)" +
                           asJsonString(tool.description) + R"(,"parameters":)" + tool.schema + "}}";
    std::sort(definitions.begin(), definitions.end());
    return tools.isEmpty() ? std::string() : ('[' + definitions.join(',') + ']').toStdString();
}

QString withVisibleControls(const QString& text, bool keepsLines) {
    // The fillers, joiners and variation selectors that count as printable, and draw nothing.
    static const QRegularExpression blank(
        R"([\x{34F}\x{115F}\x{1160}\x{17B4}\x{17B5}\x{180B}-\x{180F}\x{2800}\x{3164}\x{FE00}-\x{FE0F}\x{FFA0}\x{E0100}-\x{E01EF}])");
    QString shown;
    for (const char32_t code : text.toUcs4()) {
        const QString character = QString::fromUcs4(&code, 1);
        if (QChar::isPrint(code) && QChar::category(code) != QChar::Separator_Line &&
            QChar::category(code) != QChar::Separator_Paragraph && (code < 0x80 || !character.contains(blank)))
            shown += character;
        else if (code == '\n' || code == '\t')
            shown += keepsLines ? character : " ";
        else
            for (const QChar unit : character)
                shown += QString("\\u%1").arg(int{unit.unicode()}, 4, 16, QChar(u'0'));
    }
    return shown;
}

QString shortened(const QString& text, int mostTokens, const std::function<int(const QString&)>& count) {
    const auto fits = [&](qsizetype kept) { return count(withMiddleCut(text, kept)) <= mostTokens; };
    qsizetype fitting = 0;
    // A short text may take fewer tokens than the note would.
    qsizetype tooMany = std::min(text.size(), std::max<qsizetype>(4 * qsizetype{mostTokens}, 1000));
    for (; fits(tooMany); tooMany = std::min(text.size(), 2 * tooMany)) {
        if (tooMany == text.size())
            return text;
        fitting = tooMany;
    }
    // To within a few percent, since each count takes time.
    while (tooMany - fitting > 1 + tooMany / 32) {
        const qsizetype middle = (fitting + tooMany) / 2;
        (fits(middle) ? fitting : tooMany) = middle;
    }
    return withMiddleCut(text, fitting);
}

} // namespace parlor::app
