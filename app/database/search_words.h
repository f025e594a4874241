#pragma once

#include <QStringList>

/// The form in which chats are searched. It has no case and no accents, and a space stands between its words. A sign,
/// or a character of a script that is written without spaces, is a word of its own. So even the shortest word makes a
/// trigram with the spaces beside it.
namespace parlor::app {

/// With a space at either end.
QString searchWordsOf(const QString& text);

/// What to look for in that form, for each word that the user typed. A word of two letters matches only the start of
/// one, and a single letter only itself.
QStringList searchPatternsOf(const QString& query);

struct TextRange {
    qsizetype start = 0;
    qsizetype end = 0;
};

/// Where a text has any of the patterns, in order and without overlaps. The text must be composed (NFC).
QList<TextRange> rangesMatching(const QString& text, const QStringList& patterns);

} // namespace parlor::app
