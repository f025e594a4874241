#include "app/tools/mcp/bell.h"

#include <QCoro/QCoroFuture>
#include <QTimer>

namespace parlor::app::mcp {

QCoro::Task<> Bell::wait(std::chrono::milliseconds most, std::stop_token stop) {
    QFutureInterface<void> promise(QFutureInterfaceBase::State::Running);
    const QFuture<void> rung = promise.future();
    wake_ = [promise]() mutable { promise.reportFinished(); };
    QTimer timer;
    timer.setTimerType(Qt::PreciseTimer);
    timer.callOnTimeout(wake_);
    timer.start(most);
    const std::stop_callback ringOnStop(stop, wake_);
    co_await rung;
}

void Bell::ring() const {
    if (wake_)
        wake_();
}

} // namespace parlor::app::mcp
