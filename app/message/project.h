#pragma once

#include <QStringList>

namespace parlor::app {

/// An id is never used again, and 0 is no project.
using ProjectId = qint64;

/// What a group of chats shares.
struct Project {
    ProjectId id = 0;
    QString name = {};
    QString instructions = {};
    QString model = {};       ///< The path of the one that its new chats use. Empty for whichever is loaded.
    QStringList sources = {}; ///< The paths of files and folders.
    QString uid = {};         ///< As a chat's.

    /// What the model is told in one of its chats.
    QString systemPromptWith(const QString& ownPrompt) const {
        if (instructions.trimmed().isEmpty())
            return ownPrompt;
        return ownPrompt.trimmed().isEmpty() ? instructions : instructions + "\n\n" + ownPrompt;
    }

    bool operator==(const Project&) const = default;
};

} // namespace parlor::app
