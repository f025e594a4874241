#pragma once

#include <QGuiApplication>
#include <QStyleHints>
#include <QTimer>
#include <QWindow>

namespace parlor::app {

/// Stops the text cursor's blinking soon after the last key or click, so that an idle window draws nothing.
class RestingCursor : public QObject {
public:
    static constexpr std::chrono::seconds blinksFor{5};

    explicit RestingCursor(QWindow& window) : QObject(&window) {
        rest_.callOnTimeout([] { QGuiApplication::styleHints()->setCursorFlashTime(0); });
        rest_.setSingleShot(true);
        rest_.start(blinksFor);
        window.installEventFilter(this);
    }

    ~RestingCursor() override { QGuiApplication::styleHints()->setCursorFlashTime(flashTime_); }

    bool eventFilter(QObject* /*watched*/, QEvent* event) override {
        const QEvent::Type type = event->type();
        if (type == QEvent::KeyPress || type == QEvent::MouseButtonPress || type == QEvent::FocusIn) {
            QGuiApplication::styleHints()->setCursorFlashTime(flashTime_);
            rest_.start();
        }
        return false;
    }

private:
    const int flashTime_ = QGuiApplication::styleHints()->cursorFlashTime();
    QTimer rest_;
};

} // namespace parlor::app
