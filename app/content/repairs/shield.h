#pragma once

#include <QList>
#include <QString>

namespace parlor::app {

struct Formula {
    QString typed;
    /// Empty if the text ends before the formula does.
    QString latex;
    bool displayed = false;
};

/// What a model wrote, as Markdown that md4c reads the way it was meant.
struct Shielded {
    /// Goes before and after the index that stands for a formula. Unicode keeps it for a program's own use.
    static constexpr QChar mark{0xFDD2};
    /// Counts as a letter for the parser, and is not shown.
    static constexpr QChar filler{0xFDD1};

    QByteArray markdown;
    QList<Formula> formulas;
};

/// Leaves the text of code alone.
Shielded shield(const QString& markdown, unsigned parserFlags);

/// Whether text that is yet to come may change where a piece of code in `markdown` ends.
bool awaitsFence(const QString& markdown);

} // namespace parlor::app
