#pragma once

#include <QList>
#include <QString>

namespace parlor::app {

struct Formula {
    QString typed;
    QString latex;
    bool displayed = false;
};

/// Markdown in which arithmetic is safe from the parser, which would read 2*3*4 as emphasis and \( as an escape.
struct Shielded {
    /// Goes before and after the index that stands for a formula. Unicode keeps it for a program's own use.
    static constexpr QChar mark{0xFDD2};

    QByteArray markdown;
    QList<Formula> formulas;
};

/// Leaves code alone. Nothing shielded spans an empty line.
Shielded shield(const QString& markdown, unsigned parserFlags);

} // namespace parlor::app
