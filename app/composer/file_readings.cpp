#include "app/composer/file_readings.h"

#include <QCoro/QCoroFuture>
#include <QtConcurrent/QtConcurrentRun>

namespace parlor::app {

FileReadings::~FileReadings() {
    for (Reading& reading : readings_)
        reading.stop.request_stop();
}

QCoro::Task<> FileReadings::start(ChatId chat, QString name, std::function<Attachments(const std::stop_token&)> read) {
    Reading& reading = readings_.emplace_back(Reading{chat, {name}});
    const std::stop_token stop = reading.stop.get_token();
    const QFuture<Outcome> future = QtConcurrent::run([name, read, stop]() -> Outcome {
        try {
            return {.name = name, .attachments = read(stop)};
        } catch (const std::exception& error) {
            return {.name = name, .refusal = QString::fromUtf8(error.what())};
        }
    });
    const Outcome outcome = co_await future;
    // Whatever ends a reading, or this object, stops it first.
    if (stop.stop_requested())
        co_return;
    reading.outcome = outcome;
    reading.isFinished = true;
    emit finished();
}

QStringList FileReadings::names(ChatId chat) const {
    QStringList names;
    for (const Reading& reading : readings_)
        if (reading.chat == chat)
            names << reading.outcome.name;
    return names;
}

bool FileReadings::cancel(ChatId chat, int index) {
    const auto found =
        std::ranges::find_if(readings_, [&](const Reading& reading) { return reading.chat == chat && index-- == 0; });
    if (found == readings_.end())
        return false;
    found->stop.request_stop();
    readings_.erase(found);
    return true;
}

QList<FileReadings::Outcome> FileReadings::takeFinished(ChatId chat) {
    QList<Outcome> outcomes;
    for (;;) {
        const auto next = std::ranges::find(readings_, chat, &Reading::chat);
        if (next == readings_.end() || !next->isFinished)
            return outcomes;
        outcomes << next->outcome;
        readings_.erase(next);
    }
}

} // namespace parlor::app
