#pragma once

#include "engine/base/error.h"

#include <QCoro/QCoroTask>
#include <QString>

#include <chrono>
#include <functional>
#include <stop_token>

namespace parlor::app {

/// A failure that may pass by itself, as opposed to the hub's saying no. Its message is for when it has not.
class PassingFault : public Error {
public:
    PassingFault(const QString& message, QString briefly) : Error(message.toStdString()), cause(std::move(briefly)) {}

    QString cause;                    ///< In a few words, such as "no connection".
    std::chrono::seconds askedWait{}; ///< The least that the server asks for.
    bool seemsOffline = false;        ///< No request has had an answer yet.
};

/// How long a connection may be silent: HF_HUB_DOWNLOAD_TIMEOUT seconds, or 20.
std::chrono::milliseconds silenceLimit();

/// Waits between the tries of one request, longer each time: PARLOR_HUB_PATIENCE seconds in all, or 60.
class Patience {
public:
    /// Told each second what is waited for, and with an empty text when the wait is over.
    using Listener = std::function<void(const QString& wait)>;

    Patience(Listener listener, std::stop_token stop) : listener_(std::move(listener)), stop_(std::move(stop)) {}

    /// Throws an Error with the fault's message once there have been enough tries, or Cancelled.
    QCoro::Task<> waitOut(PassingFault fault);

    /// Starts the waits anew, after a try that made progress.
    void renew() { *this = {listener_, stop_}; }

private:
    Listener listener_;
    std::stop_token stop_;
    std::size_t waits_ = 0;
    std::chrono::seconds askedWaits_{};
};

} // namespace parlor::app
