#pragma once

#include "app/history/history_reading.h"
#include "app/history/transfer_job.h"

#include <QElapsedTimer>

namespace parlor::app {

/// Stores what a file holds in batches, each one transaction, so that however it ends, each chat is whole or absent.
class ImportJob : public TransferJob, private HistorySink {
    Q_DECLARE_TR_FUNCTIONS(ImportJob)

public:
    /// `into` is for a file that is one chat, in no project.
    ImportJob(ChatStore& store, const QString& path, ProjectId into) : TransferJob(store, path), into_(into) {}

    QString status() const override;
    Outcome outcome() const override;

private:
    void run(const std::stop_token& stop) override;
    void takeChat(Conversation chat) override;
    ProjectId takeProject(const Project& project) override;
    void takeUnsent(const ChatMessage& unsent) override;
    void takeProgress(double share) override { setProgress(share); }
    void storeBatch();
    QString summary() const;

    ProjectId into_;
    QList<Conversation> batch_;
    qint64 batchWeight_ = 0;
    QElapsedTimer sinceBatch_;
    qint64 chatsRead_ = 0;
    bool isOneChat_ = false;

    /// Only the GUI thread touches these.
    qint64 newChats_ = 0;
    qint64 grownChats_ = 0;
    qint64 knownChats_ = 0;
    qint64 newProjects_ = 0;
    ChatId lastChat_ = 0;
    QElapsedTimer sinceAnnouncement_;
};

} // namespace parlor::app
