#pragma once

#include "app/message/token_record.h"

#include <QColor>
#include <QStringDecoder>
#include <QTextCursor>

#include <array>

namespace parlor::app {

/// Writes a reply's tokens into a text document, each on the colour of the model's doubt.
class TokenWriter {
public:
    /// A token under the first of these probabilities gets the first colour, and so on.
    static constexpr std::array<float, 4> doubtLevels{0.9F, 0.6F, 0.3F, 0.1F};

    /// Some of the text. Where a character takes several tokens, it stands for the least likely of them.
    struct Span {
        int start = 0;
        int end = 0;
        int token = 0;
    };

    /// Empties the document.
    TokenWriter(QTextDocument* document, QList<QColor> doubts, QColor dictated);

    /// Adds the tokens that earlier calls did not have.
    void write(const QList<RatedToken>& tokens);

    const QList<Span>& spans() const { return spans_; }
    /// -1 where there is no text.
    int spanAt(QPointF point) const;
    /// On the last line that it reaches.
    QRectF areaOf(const Span& span) const;

private:
    QTextCharFormat formatOf(const RatedToken& token) const;

    QTextCursor cursor_;
    QList<QColor> doubts_;
    QColor dictated_;
    QStringDecoder decoder_{QStringDecoder::Utf8, QStringDecoder::Flag::ConvertInitialBom};
    QList<Span> spans_;
    int written_ = 0;
    int leastLikely_ = -1; ///< Of the tokens since the last span.
};

/// A token alone, with its invisible characters made visible, or its bytes if they are not whole characters.
QString labelOf(const QByteArray& spelling);

} // namespace parlor::app
