#pragma once

#include <QList>
#include <QString>
#include <cstdint>
#include <memory>
#include <optional>

namespace parlor::app {

namespace maths {
struct Typeset;
/// Null for a formula that cannot be typeset.
using TypesetPointer = std::shared_ptr<const Typeset>;
} // namespace maths

/// A stretch of text in one style, or one formula.
struct Run {
    enum Style : std::uint8_t { Bold = 1, Italic = 2, Struck = 4, Code = 8, Maths = 16, Picture = 32, Displayed = 64 };

    /// For a formula, this is its source with the marks around it.
    QString text;
    unsigned style = 0;
    QString link = {};
    /// Empty for a formula that is not finished.
    QString latex = {};
    /// Until a formula has this, its text is shown.
    maths::TypesetPointer typeset = {};

    bool operator==(const Run&) const = default;
};

using Runs = QList<Run>;

/// What a block is and where it stands, apart from its text.
struct Shape {
    /// TypedCode is a fenced line of a text that is shown as typed, and so has no card.
    enum Kind : std::uint8_t { Text, Heading, Code, TypedCode, Formula, Rule, Table };
    static constexpr char inList = 'l';
    static constexpr char inQuote = 'q';

    Kind kind = Text;
    /// False for each further line of a paragraph or of a piece of code.
    bool opens = true;
    int headingLevel = 0;
    /// `inList` or `inQuote` for each container, the outermost first.
    QByteArray nesting = {};
    /// The bullet or number, on the first line of a list item.
    QString marker = {};
    QString language = {};
    QList<Qt::Alignment> columns = {};

    bool operator==(const Shape&) const = default;
};

/// One line of a message, or one table. A line is the least that a text document lays out again.
struct Block {
    Shape shape;
    Runs runs = {};
    /// A table's cells, row by row.
    QList<Runs> cells = {};

    QString code() const { return runs.value(0).text; }
    bool continuesCode() const { return shape.kind == Shape::Code && !shape.opens; }
    /// By the first letter of the line, outside code and formulas. Empty if it has none.
    std::optional<bool> runsRightToLeft() const;
    bool operator==(const Block&) const = default;
};

using Blocks = QList<Block>;

} // namespace parlor::app
