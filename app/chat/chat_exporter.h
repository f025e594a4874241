#pragma once

#include "app/message/conversation.h"

#include <QObject>
#include <QThreadPool>
#include <QtQmlIntegration/qqmlintegration.h>

namespace parlor::app {

class Chat;
class ChatStore;

/// Writes one chat to a file, on another thread.
class ChatExporter : public QObject {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("Owned by ChatList")

public:
    enum Format { Pdf, Html, Markdown, Json };
    Q_ENUM(Format)

    ChatExporter(ChatStore& store, Chat& chat);

    /// A file name made from its title.
    Q_INVOKABLE QString nameFor(qint64 chat, parlor::app::ChatExporter::Format format) const;
    Q_INVOKABLE static QString folder();
    /// Takes the chat as the window has it, even if that could not be saved.
    Q_INVOKABLE void write(qint64 chat, parlor::app::ChatExporter::Format format, const QString& path);

signals:
    void started();
    /// The problem is empty if the file was written.
    void ended(const QString& path, const QString& problem);

private:
    ChatStore& store_;
    Chat& chat_;
    QThreadPool thread_; ///< Quitting waits for it.
};

} // namespace parlor::app
