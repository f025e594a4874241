#include "app/content/shield.h"

#include <QRegularExpression>
#include <functional>
#include <md4c.h>

namespace parlor::app {
namespace {

/// One character for each byte of `markdown`, with \x01 for those of code.
QString withoutCode(const QByteArray& markdown, unsigned parserFlags) {
    struct Masking {
        const QByteArray& source;
        QByteArray masked;
    } masking{markdown, markdown};

    const auto ignore = [](auto, void*, void*) { return 0; };
    const auto mask = [](MD_TEXTTYPE type, const char* text, MD_SIZE size, void* data) {
        auto& [source, masked] = *static_cast<Masking*>(data);
        // The line ends and indents of code point into the parser's own memory.
        if (type == MD_TEXT_CODE && !std::less()(text, source.begin()) && std::less()(text, source.end()))
            std::fill_n(masked.begin() + (text - source.begin()), size, '\x01');
        return 0;
    };
    const MD_PARSER parser{0, parserFlags, ignore, ignore, ignore, ignore, mask, nullptr, nullptr};
    md_parse(markdown.constData(), markdown.size(), &parser, &masking);
    return QString::fromLatin1(masking.masked);
}

const QRegularExpression& hazards() {
    static const QRegularExpression pattern(R"(
        (?(DEFINE) (?<inner> [^\x01\n] | \n(?![ \t>]*\n) ))
          \$\$ (?<display> (?&inner){1,2000}? ) \$\$
        | \\\[ (?<brackets> (?&inner){1,2000}? ) \\\]
        | \\\( (?<inline> (?&inner){1,500}? ) \\\)
        | (?<![\w$]) \$ (?<dollars> (?:[^\x01\n$\\]|\\.){1,500} ) \$ (?![\w$])
        | (?<literal> (?<=[A-Za-z0-9)]) \* (?=[A-Za-z0-9(])
                    | (?<=[0-9]|\b[a-z]) \*\* (?=[0-9])
                    | (?<!~) ~ (?!~)
                    # The start of a list, which for a moment would underline the line above as a heading.
                    | (?<=[\n ]) - (?=[ ]?\z) )
        # md4c 0.4 wants three dashes under a table's head, and GitHub one.
        | (?<=\|\n) (?<underline> \| (?::?-+:?\|)+ )
        | https?://[^\s*]+
        | \\.
    )",
                                            QRegularExpression::ExtendedPatternSyntaxOption);
    return pattern;
}

/// Tells a formula from the words between two prices, or from brackets that were only escaped.
bool isFormula(const QRegularExpressionMatch& match, const QString& text) {
    static const QRegularExpression notation(R"([\\^_=])");
    static const QRegularExpression prose(R"(^\s|\s$|^\d.*\s[A-Za-z|]{2}|\s\|\s|\*\*)");
    if (match.hasCaptured(u"dollars"))
        return match.captured(u"dollars").contains(notation) || !match.captured(u"dollars").contains(prose);
    if (match.hasCaptured(u"brackets"))
        return match.captured(u"brackets").contains(notation) || text[match.capturedStart(u"brackets")].isSpace();
    return true;
}

} // namespace

Shielded shield(const QString& markdown, unsigned parserFlags) {
    static const QRegularExpression quoteMarks(R"(\n[ >]*)");
    const QByteArray source = markdown.toUtf8();
    const QString text = withoutCode(source, parserFlags);
    Shielded result;
    qsizetype copied = 0;
    qsizetype from = 0;
    for (auto match = hazards().match(text); match.hasMatch(); match = hazards().match(text, from)) {
        from = match.capturedEnd();
        QByteArray replacement;
        if (match.hasCaptured(u"literal")) {
            replacement = "\\" + match.captured().toLatin1().replace("**", "*\\*");
        } else if (match.hasCaptured(u"underline")) {
            replacement = match.captured().toLatin1().replace("-", "---");
        } else if (match.lastCapturedIndex() == 0) {
            continue;
        } else if (isFormula(match, text)) {
            replacement = (Shielded::mark + QString::number(result.formulas.size()) + Shielded::mark).toUtf8();
            result.formulas.append({
                .typed = QString::fromUtf8(match.captured().toLatin1()),
                .latex =
                    QString::fromUtf8(match.captured(match.lastCapturedIndex()).toLatin1()).replace(quoteMarks, " "),
                .displayed = match.hasCaptured(u"display") || match.hasCaptured(u"brackets"),
            });
        } else {
            from = match.capturedStart() + 1;
            continue;
        }
        result.markdown += source.mid(copied, match.capturedStart() - copied) + replacement;
        copied = from;
    }
    result.markdown += source.mid(copied);
    return result;
}

} // namespace parlor::app
