#pragma once

#include "app/history/transfer_job.h"

namespace parlor::app {

/// Writes every chat and project as one archive.
class ExportJob : public TransferJob {
    Q_DECLARE_TR_FUNCTIONS(ExportJob)

public:
    ExportJob(ChatStore& store, const QString& path) : TransferJob(store, path) {}

    QString status() const override { return tr("Saving everything as %1…").arg(fileName()); }
    Outcome outcome() const override;

private:
    void run(const std::stop_token& stop) override;

    qint64 chats_ = 0;
    qint64 projects_ = 0;
};

} // namespace parlor::app
