#include "app/content/block_stream.h"

#include "app/content/markdown.h"
#include "app/content/repairs/shield.h"
#include "app/content/typed_lines.h"

#include <QRegularExpression>

namespace parlor::app {
namespace {

/// Removes what a text document would take for structure: it has its own meaning for these characters.
void clean(QString& text) {
    static const QRegularExpression reserved(R"([\x{0}\x{FDD0}-\x{FDD2}\x{FFFC}])");
    text.remove(u'\r').replace(QChar::ParagraphSeparator, u'\n');
    text.replace(reserved, QChar(QChar::ReplacementCharacter));
}

} // namespace

qsizetype BlockStream::append(QString text) {
    static const QRegularExpression definition(R"(^[ \t>*+\-\d.)]*\[[^\]]+\]:)", QRegularExpression::MultilineOption);
    clean(text);
    text_ += text;
    // A link's definition can change text anywhere before or after it, so nothing is settled once there is one.
    if (markdown_ && !definesLinks_ && text_.mid(settledLength_).contains(definition)) {
        definesLinks_ = true;
        settledLength_ = settledBlocks_ = 0;
    }

    const QString open = text_.mid(settledLength_);
    const Blocks parsed = markdown_ ? parseMarkdown(open) : typedLines(open);
    const auto changed = std::mismatch(blocks_.cbegin() + settledBlocks_, blocks_.cend(), parsed.begin(), parsed.end());
    const qsizetype unchanged = changed.first - blocks_.cbegin();
    blocks_.resize(settledBlocks_);
    blocks_ += parsed;

    if (markdown_ && !definesLinks_)
        settleMarkdown(open, parsed);
    return unchanged;
}

/// md4c does not say where a block starts. An unindented line after an empty one may start one, and does if the two
/// halves parse as the whole does.
void BlockStream::settleMarkdown(const QString& open, const Blocks& parsed) {
    qsizetype gap = open.lastIndexOf(u'\n');
    do {
        gap = gap < 3 ? -1 : open.lastIndexOf(u"\n\n", gap - 3);
    } while (gap >= 0 && open[gap + 2].isSpace());
    const qsizetype cut = gap + 2;
    if (gap < 0 || settledLength_ + cut <= triedLength_)
        return;
    triedLength_ = settledLength_ + cut;
    const Blocks before = parseMarkdown(open.left(cut));
    if (before + parseMarkdown(open.mid(cut)) == parsed && !awaitsFence(open.left(cut))) {
        settledLength_ += cut;
        settledBlocks_ += before.size();
    }
}

} // namespace parlor::app
