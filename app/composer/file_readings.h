#pragma once

#include "app/message/conversation.h"

#include <QCoro/QCoroTask>

#include <list>
#include <stop_token>

namespace parlor::app {

/// The files that are being read for each chat's composer, on other threads. They come out in their first order.
class FileReadings : public QObject {
    Q_OBJECT

public:
    struct Outcome {
        QString name;
        Attachments attachments = {};
        QString refusal = {};
    };

    ~FileReadings() override;

    /// `read` runs on another thread, and throws its refusal.
    QCoro::Task<> start(ChatId chat, QString name, std::function<Attachments(const std::stop_token&)> read);
    /// Those that have not been taken.
    QStringList names(ChatId chat) const;
    /// By its place in names(). Returns whether there was one.
    bool cancel(ChatId chat, int index);
    /// Up to the first that is still being read.
    QList<Outcome> takeFinished(ChatId chat);

signals:
    void finished();

private:
    struct Reading {
        ChatId chat = 0;
        Outcome outcome;
        std::stop_source stop = {};
        bool isFinished = false;
    };

    std::list<Reading> readings_;
};

} // namespace parlor::app
