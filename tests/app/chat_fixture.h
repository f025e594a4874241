#pragma once

#include "app/chat/chat.h"
#include "app/chat/chat_list.h"
#include "app/controllers/model_controller.h"
#include "app/inference/engine_thread.h"
#include "app/search/indexer.h"
#include "app/settings/setting_names.h"
#include "app/settings/settings.h"
#include "tests/app/transferring.h"

#include <QAbstractItemModelTester>
#include <QTemporaryDir>

namespace parlor::test {

/// The window's objects, without the window.
struct App {
    App(const QString& settingsFile, const QString& chatsFile) : store(chatsFile), settings(settingsFile, store) {}

    app::ChatStore store;
    app::Settings settings;
    app::EngineThread engine;
    app::ModelController models{engine, settings};
    app::Indexer indexer{[] { return false; }};
    app::ToolServers servers{{}, {}};
    app::Chat chat{engine, models, settings, store, indexer, servers};
    app::ChatList chats{store, chat};
    QAbstractItemModelTester messagesTester{chat.messages()};
    QAbstractItemModelTester chatsTester{&chats};
};

/// An App in a home of its own, whose replies are greedy and 8 tokens long unless a test chooses otherwise.
class ChatFixture {
protected:
    void startAfresh() {
        failOnAnyWarning();
        QLocale::setDefault(QLocale("en_US"));
        app_.reset();
        home_ = std::make_unique<QTemporaryDir>();
        for (const char* variable : {"HOME", "XDG_CONFIG_HOME"})
            qputenv(variable, home_->path().toUtf8());
        start();
    }

    void start(const QString& chatsFile = "chats.sqlite") {
        app_.reset();
        app_ = std::make_unique<App>(home_->filePath("settings.ini"), home_->filePath(chatsFile));
        values().temperature()->set(0);
        values().replyLimit()->set(8);
    }

    void settle() {
        const QFuture<void> settled = app_->models.settled();
        WAIT_UNTIL(settled.isFinished() && !app_->chat.isAnyChatReplying() && !app_->engine.isReplying());
    }

    void open(const QString& path) {
        if (app_->models.isLoaded() && !app_->settings.defaultsFor(path).contains("replyLimit"))
            app_->store.setNote(app::valuesNote(path), R"({"temperature": 0, "replyLimit": 8})");
        app_->models.open(path);
        settle();
    }

    void send(const QString& text) {
        app_->chat.setUnsentText(text);
        app_->chat.send();
    }

    app::ChatValues& values() const { return *app_->chat.values(); }
    const QList<app::ChatMessage>& messages() const { return app_->chat.messages()->messages(); }

    std::unique_ptr<QTemporaryDir> home_;
    std::unique_ptr<App> app_;
};

} // namespace parlor::test
