#include "app/content/run_writer.h"

#include "app/content/embeds/placeholders.h"

#include <QFontMetricsF>
#include <QRegularExpression>
#include <array>

namespace parlor::app {
namespace {

void makeMonospaced(QTextCharFormat& format, int size) {
    format.setFontFamilies({"DejaVu Sans Mono", "monospace", "Noto Color Emoji"});
    format.setProperty(QTextFormat::FontPixelSize, qRound(size * 0.87));
}

QString writtenText(const Run& run) {
    return run.typeset ? QString(QChar::ObjectReplacementCharacter) : run.text;
}

/// Fonts for Chinese, Japanese and Korean often have one weight, which Qt thickens for bold but not for semibold.
bool needsFullBold(const QString& text) {
    static const QRegularExpression letter(R"([\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}])");
    return text.contains(letter);
}

/// The punctuation after a formula, which must not start a line.
QString tailOf(const Runs& runs, qsizetype i) {
    static const QRegularExpression closing(R"(^[.,;:!?\p{Pe}\p{Pf}，。、；：！？،؛؟]{1,3})");
    return runs[i].typeset && i + 1 < runs.size() ? closing.match(runs[i + 1].text).captured() : QString();
}

int lengthFrom(const Runs& runs, qsizetype first) {
    int length = 0;
    for (qsizetype i = first; i < runs.size(); ++i)
        length += int(writtenText(runs[i]).size()) + (tailOf(runs, i).isEmpty() ? 0 : 1);
    return length;
}

} // namespace

int TextStyle::indentOf(const QByteArray& nesting) const {
    const QByteArray shown = nesting.left(deepestIndent);
    return qRound(size * (1.8 * double(shown.count(Shape::inList)) + 1.1 * double(shown.count(Shape::inQuote))));
}

QTextCharFormat TextStyle::formatOf(const Shape& shape) const {
    QTextCharFormat format;
    if (shape.kind == Shape::Code || shape.kind == Shape::TypedCode)
        makeMonospaced(format, size);
    else if (shape.nesting.contains(Shape::inQuote))
        format.setForeground(colour("muted"));

    const auto scale = [&](double factor) { format.setProperty(QTextFormat::FontPixelSize, qRound(size * factor)); };
    if (shape.kind == Shape::Heading) {
        constexpr std::array factors{1.5, 1.27, 1.12, 1.0, 1.0, 1.0};
        scale(factors[shape.headingLevel - 1]);
        format.setFontWeight(QFont::DemiBold);
    } else if (shape.kind == Shape::Table) {
        scale(0.93);
    }
    return format;
}

QTextCharFormat TextStyle::formatOfCell(const Shape& table, qsizetype cell) const {
    QTextCharFormat format = formatOf(table);
    if (cell < table.columns.size())
        format.setFontWeight(QFont::DemiBold);
    return format;
}

QTextCharFormat TextStyle::formatOf(const Run& run, QTextCharFormat base) const {
    if (run.style & Run::Bold)
        base.setFontWeight(QFont::DemiBold);
    if (base.fontWeight() == QFont::DemiBold && needsFullBold(run.text))
        base.setFontWeight(QFont::Bold);
    if (run.style & Run::Italic)
        base.setFontItalic(true);
    if (run.style & Run::Struck)
        base.setFontStrikeOut(true);
    const int pixels =
        base.hasProperty(QTextFormat::FontPixelSize) ? base.intProperty(QTextFormat::FontPixelSize) : size;
    if (run.style & Run::Code)
        makeMonospaced(base, pixels);
    if (run.style & (Run::Code | Run::Picture))
        base.setBackground(colour("chip"));
    if (!run.link.isEmpty()) {
        base.setAnchor(true);
        base.setAnchorHref(run.link);
        base.setForeground(colour("link"));
        base.setFontUnderline(!(run.style & Run::Picture));
    }
    return run.typeset ? Placeholders::ofFormula(run, pixels, base) : base;
}

QList<QTextLayout::FormatRange> TextStyle::formatsOf(const QList<CodeToken>& tokens) const {
    QList<QTextLayout::FormatRange> ranges;
    for (const CodeToken& token : tokens) {
        QTextCharFormat format;
        format.setForeground(colour(token.kind));
        ranges.append({token.start, token.length, format});
    }
    return ranges;
}

void amendRuns(QTextCursor& cursor, const Runs& before, const Runs& after, const TextStyle& style,
               const QTextCharFormat& base) {
    qsizetype same = std::mismatch(before.begin(), before.end(), after.begin(), after.end()).first - before.begin();
    if (same > 0 && tailOf(before, same - 1) != tailOf(after, same - 1))
        --same;
    qsizetype kept = 0;
    if (same < std::min(before.size(), after.size()) && !before[same].typeset && !after[same].typeset &&
        style.formatOf(before[same], base) == style.formatOf(after[same], base)) {
        const QString& was = before[same].text;
        const QString& is = after[same].text;
        kept = std::mismatch(was.begin(), was.end(), is.begin(), is.end()).first - was.begin();
        if (kept > 0 && was[kept - 1].isHighSurrogate())
            --kept;
    }
    cursor.setPosition(cursor.position() - lengthFrom(before, same) + int(kept), QTextCursor::KeepAnchor);
    cursor.removeSelectedText();
    for (; same < after.size(); ++same) {
        const QTextCharFormat format = style.formatOf(after[same], base);
        if (const QString tail = tailOf(after, same); !tail.isEmpty()) {
            const QFont font = style.formatOf(after[same + 1], base).font().resolve(cursor.document()->defaultFont());
            Placeholders::insertWithTail(cursor, format, QFontMetricsF(font).horizontalAdvance(tail));
        } else {
            cursor.insertText(writtenText(after[same]).mid(std::exchange(kept, 0)), format);
        }
    }
}

} // namespace parlor::app
