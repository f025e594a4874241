#pragma once

#include <QList>
#include <QString>

class QTextDocument;

namespace parlor::app {

/// A message's document as one text, with the source of each formula and the cells of each table in their places.
class SourceText {
public:
    /// Of the message's document, or of a table's.
    struct Span {
        const QTextDocument* document;
        int start;
        int end;
    };

    explicit SourceText(const QTextDocument& document) { add(document); }

    const QString& text() const { return text_; }
    /// What shows a stretch of the text that is within one line. A part of a formula counts as all of it.
    Span spanOf(qsizetype start, qsizetype length) const;

private:
    struct Piece {
        qsizetype start;
        const QTextDocument* document;
        int position;
        bool isFormula;
    };

    void add(const QTextDocument& document);

    QString text_;
    QList<Piece> pieces_;
};

} // namespace parlor::app
