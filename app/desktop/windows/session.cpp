#include "app/desktop/session.h"

#include "app/desktop/system_theme.h"
#include "engine/base/system/drivers.h"

#include <QAbstractNativeEventFilter>
#include <QGuiApplication>

#include <windows.h>

namespace parlor::app {
namespace {

/// Qt gives the application a dark palette while Windows is dark.
class PaletteWatch : public QObject {
public:
    explicit PaletteWatch(SystemTheme& theme) : QObject(&theme), theme_(theme) { qGuiApp->installEventFilter(this); }

private:
    bool eventFilter(QObject* watched, QEvent* event) override {
        if (watched == qGuiApp && event->type() == QEvent::ApplicationPaletteChange)
            theme_.takeWish(std::nullopt);
        return false;
    }

    SystemTheme& theme_;
};

/// Windows may kill the process as soon as it has answered that the session is ending.
class SessionEndWatch : public QObject, public QAbstractNativeEventFilter {
public:
    explicit SessionEndWatch(std::function<void()> finish) : QObject(qGuiApp), finish_(std::move(finish)) {
        qGuiApp->installNativeEventFilter(this);
    }

private:
    bool nativeEventFilter(const QByteArray& /*type*/, void* event, qintptr* /*result*/) override {
        const auto* message = static_cast<const MSG*>(event);
        if (message->message == WM_ENDSESSION && message->wParam != FALSE && finish_) {
            std::exchange(finish_, {})();
            std::_Exit(EXIT_SUCCESS);
        }
        return false;
    }

    std::function<void()> finish_;
};

} // namespace

void quitWhenAsked(const std::function<void()>& finish) {
    new SessionEndWatch(finish);
}

bool canDrawWithGpu() {
    return hasGpuHardware();
}

void showNotification(const QString& /*text*/) {}

void followColorScheme(SystemTheme& theme) {
    new PaletteWatch(theme);
}

void yieldForeground() {
    AllowSetForegroundWindow(ASFW_ANY);
}

} // namespace parlor::app
