#pragma once

#include "app/chat/chat.h"
#include "app/chat/chat_list.h"
#include "app/composer/forecast.h"
#include "app/composer/outbox.h"
#include "app/controllers/api_controller.h"
#include "app/controllers/model_controller.h"
#include "app/controllers/tool_settings.h"
#include "app/desktop/system_theme.h"
#include "app/inference/engine_thread.h"
#include "app/library/library.h"
#include "app/projects/project_list.h"
#include "app/replies/title_writer.h"
#include "app/search/indexer.h"
#include "app/settings/settings.h"

class QQmlApplicationEngine;
class QQuickWindow;

namespace parlor::app {

/// Where the chats and the logs are kept.
QString dataFolder();

/// The application's objects, each after those that it depends on, and the window that shows them.
class Desktop : public QObject {
    Q_OBJECT

public:
    Desktop();
    ~Desktop() override;

    /// Returns null if the QML could not be loaded, which has then been logged.
    QQuickWindow* show();

    /// Takes a model, a document to attach, or a chat to import.
    Q_SLOT void open(const QUrl& location);

    ChatStore& store() { return store_; }
    Settings& settings() { return settings_; }
    EngineThread& engine() { return engine_; }
    ModelController& models() { return models_; }
    ApiController& api() { return api_; }
    ToolSettings& tools() { return tools_; }
    Chat& chat() { return chat_; }
    Outbox& outbox() { return outbox_; }
    ChatList& chats() { return chats_; }
    ProjectList& projects() { return projects_; }
    Indexer& indexer() { return indexer_; }
    Library& library() { return library_; }

private:
    ChatStore store_;
    Settings settings_;
    EngineThread engine_;
    ModelController models_{engine_, settings_};
    ApiController api_;
    Indexer indexer_;
    ToolSettings tools_;
    Chat chat_{engine_, models_, settings_, store_, indexer_, tools_.toolServers()};
    TitleWriter titles_{chat_.replies(), engine_, settings_, store_};
    Outbox outbox_{chat_, models_, settings_};
    Forecast forecast_{chat_, engine_, models_, settings_};
    ChatList chats_{store_, chat_};
    ProjectList projects_{store_, chat_, indexer_};
    Library library_;
    SystemTheme systemTheme_;
    std::unique_ptr<QQmlApplicationEngine> qml_;
};

} // namespace parlor::app
