#include "app/library/core/patience.h"

#include "app/library/core/support.h"

#include <QCoreApplication>
#include <QCoro/QCoroFuture>
#include <QDeadlineTimer>
#include <QTimer>

#include <array>
#include <cmath>

namespace parlor::app {
namespace {

using namespace std::chrono;

struct Waiting {
    Q_DECLARE_TR_FUNCTIONS(Waiting)
};

/// The successive waits, in sixtieths of the total.
constexpr std::array shares{1, 2, 4, 8, 15, 15, 15};
/// Fewer tries are made without a network, so that the user hears of it soon.
constexpr std::size_t waitsWhenOffline = 3;
/// The hub counts requests over five minutes.
constexpr minutes mostAskedWaits(15);

milliseconds secondsIn(const char* variable, double usual) {
    constexpr double day = 24 * 60 * 60;
    bool isNumber = false;
    const double given = qgetenv(variable).toDouble(&isNumber);
    return milliseconds(std::llround(1000 * (isNumber && given >= 0 ? std::min(given, day) : usual)));
}

QCoro::Task<> sleepFor(milliseconds time, std::stop_token stop) {
    QTimer timer;
    timer.setSingleShot(true);
    timer.setTimerType(Qt::PreciseTimer);
    const QFuture<void> rung = QtFuture::connect(&timer, &QTimer::timeout);
    timer.start(time);
    const std::stop_callback ringOnStop(stop, [&timer] { timer.start(0); });
    co_await rung;
    throwIfStopped(stop);
}

} // namespace

milliseconds silenceLimit() {
    return secondsIn("HF_HUB_DOWNLOAD_TIMEOUT", 20);
}

QCoro::Task<> Patience::waitOut(PassingFault fault) {
    const milliseconds whole = secondsIn("PARLOR_HUB_PATIENCE", 60);
    askedWaits_ += fault.askedWait;
    if (whole == 0ms || waits_ >= (fault.seemsOffline ? waitsWhenOffline : shares.size()) ||
        askedWaits_ > mostAskedWaits)
        throw Error(fault.what());

    const QDeadlineTimer end(std::max<milliseconds>(whole * shares.at(waits_++) / 60, fault.askedWait),
                             Qt::PreciseTimer);
    do {
        const milliseconds left(end.remainingTime());
        listener_(Waiting::tr("Trying again in %L1 s: %2").arg(ceil<seconds>(left).count()).arg(fault.cause));
        co_await sleepFor(std::min(left, 1000ms), stop_);
    } while (!end.hasExpired());
    listener_({});
}

} // namespace parlor::app
