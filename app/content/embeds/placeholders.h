#pragma once

#include "app/content/block.h"

#include <QAbstractTextDocumentLayout>
#include <QHash>
#include <QPointer>

namespace parlor::app {

/// A formula as it stands in a document. Lengths are in pixels.
struct PlacedFormula {
    maths::TypesetPointer typeset;
    double em = 0;
    /// The width that it is fitted to, in ems.
    double room = 0;
    /// From the top to its own baseline.
    double ascent = 0;
    /// Its whole width, which is more than that of `size` if it has to scroll.
    double fullWidth = 0;
    QSizeF size = {};
    /// Its top, measured from the baseline of its line.
    double top = 0;

    bool operator==(const PlacedFormula&) const = default;
};

/// Keeps room in a text document for its formulas and tables, each of which is one character there. Items draw them,
/// since Qt Quick would draw a document's objects at one pixel to the point, and cannot scroll a part of it.
class Placeholders : public QObject, public QTextObjectInterface {
    Q_OBJECT
    Q_INTERFACES(QTextObjectInterface)

public:
    static constexpr double scrollBarHeight = 14;
    /// Latin Modern's letters are small beside those of the text.
    static constexpr double magnification = 1.2;

    /// Made on first use, and owned by the document.
    static Placeholders& of(const QTextDocument* document);

    /// For a run that has been typeset, among text of `pixels`.
    static QTextCharFormat ofFormula(const Run& run, int pixels, QTextCharFormat base);
    static QTextCharFormat ofTable(int block);

    /// Qt Quick highlights an object that starts a line at the line's left end, however it is aligned. This starts the
    /// line with a space too thin to see.
    static void padAlignedLine(QTextCursor& cursor);
    /// Qt breaks a line after any object. This one asks for `tail` more room than it has, and a space after it gives
    /// that back, so that what follows fits wherever it does.
    static void insertWithTail(QTextCursor& cursor, QTextCharFormat formula, double tail);
    static bool hasTail(const QTextFormat& formula);
    static void removePadding(QTextDocument& document);

    static bool isFormula(const QTextFormat& format);
    static QString sourceOf(const QTextFormat& formula);
    static PlacedFormula place(const QTextBlock& block, const QTextFormat& formula);
    static double baselineOf(const QTextLine& line, const QTextFormat& formula);
    static double fullWidthOf(const QTextFormat& formula);

    /// The document that shows a table. Null for any other format, and until there is one.
    const QTextDocument* tableOf(const QTextFormat& format) const;
    void setTable(int block, const QTextDocument* table);
    /// A height to go by until the block has its table.
    void expectTable(int block, double height);
    /// Returns whether the height is a new one. A call from a table that has been replaced is ignored.
    bool resizeTable(int block, const QTextDocument* table, double height);

    QSizeF intrinsicSize(QTextDocument* document, int position, const QTextFormat& format) override;
    void drawObject(QPainter*, const QRectF&, QTextDocument*, int, const QTextFormat&) override {}

private:
    struct Table {
        double height = 0;
        QPointer<const QTextDocument> document;
    };

    Placeholders() = default;

    QHash<int, Table> tables_;
};

} // namespace parlor::app
