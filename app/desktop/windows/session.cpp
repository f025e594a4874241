#include "app/desktop/session.h"

#include "app/desktop/system_theme.h"
#include "engine/base/system/drivers.h"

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

} // namespace

void quitWhenAsked() {
    // This comes while Windows asks whether it may end the session. After its last word, it would not wait.
    QObject::connect(qGuiApp, &QGuiApplication::commitDataRequest, qGuiApp, [] { QCoreApplication::exit(); });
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
