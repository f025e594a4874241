#pragma once

#include "tests/support/screen.h"

#include <QQuickWindow>
#include <QTemporaryDir>
#include <QTest>

namespace parlor::test {

/// A test of the window that needs neither a display nor anything else of the user's session.
class OffScreen {
public:
    static void initMain() {
        useScreenOf({1920, 1200});
        qputenv("QT_QUICK_BACKEND", "software");
        static const QTemporaryDir runtime;
        qputenv("XDG_RUNTIME_DIR", runtime.path().toUtf8());
        qputenv("QML_DISABLE_DISK_CACHE", "1");
        qputenv("DBUS_SESSION_BUS_ADDRESS", "disabled:");
    }

protected:
    /// Lets the queued work run, and lays everything out.
    void draw() const {
        for (int pass = 0; pass < 3; ++pass) {
            QCoreApplication::processEvents();
            QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
            window_->grabWindow();
        }
    }

    void sendKeys(const QString& text) const {
        for (const QChar character : text)
            QTest::sendKeyEvent(QTest::Click, window_, Qt::Key_unknown, character, {});
    }

    QQuickWindow* window_ = nullptr;
};

} // namespace parlor::test
