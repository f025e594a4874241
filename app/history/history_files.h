#pragma once

#include <QStringList>

namespace parlor::app {

class Bundle;

/// Which of the files in a bundle hold chats, and whose they are.
struct HistoryFiles {
    bool isArchive = false;      ///< Parlor's own.
    bool isListOfLinks = false;  ///< What Claude sends in place of an export.
    QStringList exports = {};    ///< The JSON of ChatGPT, Claude or LM Studio, with projects before chats.
    QStringList janThreads = {}; ///< Folders, each with a slash at its end, or empty for the top.

    static HistoryFiles in(const Bundle& bundle);

    bool isEmpty() const { return !isArchive && !isListOfLinks && exports.isEmpty() && janThreads.isEmpty(); }
};

/// Whether a file, a ZIP or a folder is one to import, going by names and by how a few files start.
bool holdsChats(const QString& path);

} // namespace parlor::app
