#include "app/history/transfers.h"

#include "app/history/export_job.h"
#include "app/history/import_job.h"

namespace parlor::app {

Transfers::Transfers(ChatStore& store) : store_(store) {
    progressTimer_.setInterval(std::chrono::milliseconds(100));
    connect(&progressTimer_, &QTimer::timeout, this, &Transfers::progressChanged);
}

Transfers::~Transfers() {
    if (isBusy())
        jobs_.front()->stopAndWait();
}

void Transfers::importFrom(const QString& path, ProjectId into) {
    enqueue(std::make_unique<ImportJob>(store_, path, into));
}

void Transfers::exportAll(const QString& path) {
    enqueue(std::make_unique<ExportJob>(store_, path));
}

void Transfers::stop() {
    if (!isBusy())
        return;
    jobs_.resize(1);
    jobs_.front()->stop();
}

void Transfers::dismiss() {
    reports_.clear();
    problems_.clear();
    emit reportChanged();
}

double Transfers::progress() const {
    return isBusy() ? jobs_.front()->progress() : 0;
}

QString Transfers::status() const {
    return isBusy() ? jobs_.front()->status() : QString();
}

void Transfers::enqueue(std::unique_ptr<TransferJob> job) {
    connect(job.get(), &TransferJob::ended, this, &Transfers::endFirst, Qt::QueuedConnection);
    jobs_.push_back(std::move(job));
    if (jobs_.size() > 1)
        return;
    jobs_.front()->start();
    progressTimer_.start();
    dismiss();
    emit progressChanged();
    emit busyChanged();
}

void Transfers::endFirst() {
    jobs_.front()->stopAndWait();
    const TransferJob::Outcome outcome = jobs_.front()->outcome();
    if (!outcome.report.isEmpty())
        reports_ << outcome.report;
    if (!outcome.problem.isEmpty())
        problems_ << outcome.problem;
    jobs_.pop_front();
    if (isBusy())
        jobs_.front()->start();
    else
        progressTimer_.stop();

    store_.announce();
    emit reportChanged();
    emit progressChanged();
    if (outcome.onlyChat != 0)
        emit broughtOne(outcome.onlyChat);
    if (!isBusy())
        emit busyChanged();
}

} // namespace parlor::app
