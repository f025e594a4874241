#pragma once

#include <QStringList>

namespace parlor::app {

/// A text as FTS5 should index it.
QString searchable(const QString& text);

/// The different words of a question, each quoted so that FTS5 takes none for an operator.
QStringList searchTerms(const QString& question);

} // namespace parlor::app
