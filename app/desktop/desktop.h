#pragma once

#include "app/conversation/chat.h"
#include "app/desktop/system_theme.h"
#include "app/inference/engine_thread.h"
#include "app/inference/model_controller.h"
#include "app/library/catalogue.h"
#include "app/settings/settings.h"

class QQmlApplicationEngine;
class QQuickWindow;

namespace parlor::app {

/// The application's objects, each after those that it depends on, and the window that shows them.
class Desktop {
public:
    Desktop();
    ~Desktop();

    /// Returns null if the QML could not be loaded, which has then been logged.
    QQuickWindow* show();

    Settings& settings() { return settings_; }
    ModelController& models() { return models_; }
    Chat& chat() { return chat_; }

private:
    Settings settings_;
    EngineThread engine_;
    ModelController models_{engine_, settings_};
    Chat chat_{engine_, models_, settings_};
    Catalogue catalogue_;
    SystemTheme systemTheme_;
    std::unique_ptr<QQmlApplicationEngine> qml_;
};

} // namespace parlor::app
