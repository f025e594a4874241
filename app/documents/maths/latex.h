#pragma once

#include <QStringList>

/// Pieces of LaTeX, which Word's formulas and LibreOffice's are both made of.
namespace parlor::app::latex {

/// Characters as they stand in a formula. One without a well-known command stays as it is.
QString symbols(const QString& characters);
/// Upright letters: a function's name, or words.
QString upright(const QString& characters);
QString words(const QString& characters);
/// `alphabet` is such as "double-struck".
QString inAlphabet(const QString& alphabet, const QString& formula);

/// Keeps a command apart from a letter after it.
void append(QString& formula, const QString& more);
QString command(const QString& name, const QString& argument);
QString command(const QString& name, const QString& first, const QString& second);
/// Either script may be empty.
QString scripted(const QString& base, const QString& lower, const QString& upper);
QString root(const QString& degree, const QString& radicand);
/// What stands over or under something: an accent, a bar, a brace, a limit or anything else.
QString stacked(const QString& base, const QString& mark, bool isOver);
/// The brackets are characters, and may be empty. A matrix takes them into its name.
QString bracketed(const QString& opening, const QString& inside, const QString& closing);
QString grid(const QString& environment, const QList<QStringList>& rows);

/// Between dollar signs. Empty for an empty formula.
QString delimited(const QString& formula, bool isDisplayed);

} // namespace parlor::app::latex
