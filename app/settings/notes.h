#pragma once

#include <QMap>
#include <QObject>

#include <functional>

namespace parlor::app {

/// Where the settings keep what the user has written, such as system prompts: with the chats, and erased as they are.
class Notes {
public:
    virtual ~Notes() = default;

    /// Empty if there is none.
    virtual QString note(const QString& name) = 0;
    /// An empty text removes it.
    virtual void setNote(const QString& name, const QString& text) = 0;
    /// Adds those that are missing. Calls `whenSaved` once they are on the disk, if `caller` still exists then.
    virtual void adoptNotes(const QMap<QString, QString>& notes, QObject& caller, std::function<void()> whenSaved) = 0;
};

} // namespace parlor::app
