#include "app/content/token_writer.h"

#include <QAbstractTextDocumentLayout>
#include <QTextBlock>

namespace parlor::app {

TokenWriter::TokenWriter(QTextDocument* document, QList<QColor> doubts, QColor dictated)
    : cursor_(document), doubts_(std::move(doubts)), dictated_(dictated) {
    document->setUndoRedoEnabled(false);
    cursor_.select(QTextCursor::Document);
    cursor_.removeSelectedText();
    QTextBlockFormat line;
    line.setLineHeight(4, QTextBlockFormat::LineDistanceHeight);
    cursor_.setBlockFormat(line);
}

void TokenWriter::write(const QList<RatedToken>& tokens) {
    cursor_.beginEditBlock();
    for (; written_ < tokens.size(); ++written_) {
        const TokenChoice& chosen = tokens[written_].chosen;
        if (leastLikely_ < 0 || chosen.probability < tokens[leastLikely_].chosen.probability)
            leastLikely_ = written_;
        QString text = decoder_.decode(chosen.spelling);
        if (text.isEmpty())
            continue;
        const int start = cursor_.position();
        const QStringList lines = text.replace(u'\r', u'␍').replace(u'\n', "↵\n").split(u'\n');
        for (qsizetype line = 0; line < lines.size(); ++line) {
            // The line break gets no format, since a token's colour would fill the whole new line.
            if (line > 0)
                cursor_.insertBlock(cursor_.blockFormat(), {});
            cursor_.insertText(lines[line], formatOf(tokens[leastLikely_]));
        }
        spans_.append({start, cursor_.position(), std::exchange(leastLikely_, -1)});
    }
    cursor_.endEditBlock();
}

int TokenWriter::spanAt(QPointF point) const {
    const int position = cursor_.document()->documentLayout()->hitTest(point, Qt::ExactHit);
    const auto found = std::ranges::upper_bound(spans_, position, {}, &Span::end);
    return position < 0 || found == spans_.end() ? -1 : static_cast<int>(found - spans_.begin());
}

QRectF TokenWriter::areaOf(const Span& span) const {
    const QTextDocument* document = cursor_.document();
    const QTextBlock block = document->findBlock(span.end - 1);
    const QPointF corner = document->documentLayout()->blockBoundingRect(block).topLeft();
    const QTextLine line = block.layout()->lineForTextPosition(span.end - 1 - block.position());
    if (!line.isValid())
        return {};
    const double from = line.cursorToX(std::max(span.start - block.position(), line.textStart()));
    const double to = line.cursorToX(span.end - block.position());
    return {std::min(from, to), corner.y() + line.y(), std::abs(to - from), line.height()};
}

QTextCharFormat TokenWriter::formatOf(const RatedToken& token) const {
    QTextCharFormat format;
    const auto levels =
        std::ranges::count_if(doubtLevels, [&](float level) { return token.chosen.probability < level; });
    if (token.isDictated()) {
        format.setForeground(dictated_);
        format.setFontItalic(true);
    } else if (levels > 0) {
        format.setBackground(doubts_.value(levels - 1));
    }
    return format;
}

QString labelOf(const QByteArray& spelling) {
    if (spelling.isEmpty() || !spelling.isValidUtf8())
        return u'<' + QString::fromLatin1(spelling.toHex(' ').toUpper()) + u'>';
    static const QHash<char32_t, QChar> signs{{U' ', u'␣'}, {U'\n', u'↵'}, {U'\r', u'␍'}, {U'\t', u'⇥'}};
    QString label;
    for (const char32_t character : QString::fromUtf8(spelling).toStdU32String()) {
        if (signs.contains(character))
            label += signs.value(character);
        else if (QChar::isPrint(character) && !QChar::isSpace(character))
            label += QString::fromUcs4(&character, 1);
        else
            label += QString::asprintf("<U+%04X>", static_cast<unsigned>(character));
    }
    return label;
}

} // namespace parlor::app
