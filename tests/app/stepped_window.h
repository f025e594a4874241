#pragma once

#include "app/inference/window_tasks.h"

#include <QTimer>

namespace parlor::test {

/// The window's tasks with their scheduler on the test's own thread, so that each turn of the event loop is one known
/// step, and a test can act between any two.
struct SteppedWindow {
    explicit SteppedWindow(app::MemoryProbe probe = freeMemory) : scheduler(std::move(probe)) {
        QObject::connect(&stepper, &QTimer::timeout, [this] { scheduler.turn(); });
        stepper.start();
    }

    app::Scheduler scheduler;
    app::Models& models = scheduler.models();
    app::WindowTasks tasks{scheduler};
    QTimer stepper;
};

} // namespace parlor::test
