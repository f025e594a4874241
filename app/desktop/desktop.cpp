#include "app/desktop/desktop.h"

#include "app/desktop/icon_provider.h"
#include "app/desktop/reply_notifier.h"
#include "app/desktop/resting_cursor.h"
#include "app/files/file_kind.h"
#include "app/scheduler/scheduler.h"
#include "app/storage/saving.h"
#include "engine/base/system/replace_file.h"
#include "engine/session/model_checks.h"

#include <QDir>
#include <QNetworkAccessManager>
#include <QNetworkRequest>
#include <QQmlApplicationEngine>
#include <QQmlExtensionPlugin>
#include <QQmlIncubationController>
#include <QQmlNetworkAccessManagerFactory>
#include <QQuickWindow>
#include <QStandardPaths>

Q_IMPORT_QML_PLUGIN(ParlorPlugin)

namespace parlor::app {
namespace {

/// Fails every request, so that no text from a model or a user can make QML fetch anything.
class NoNetwork : public QNetworkAccessManager {
public:
    using QNetworkAccessManager::QNetworkAccessManager;

protected:
    QNetworkReply* createRequest(Operation /*operation*/, const QNetworkRequest& /*request*/,
                                 QIODevice* /*body*/) override {
        return QNetworkAccessManager::createRequest(GetOperation, QNetworkRequest(QUrl("refused:")));
    }
};

class NoNetworkFactory : public QQmlNetworkAccessManagerFactory {
public:
    QNetworkAccessManager* create(QObject* parent) override { return new NoNetwork(parent); }
};

/// Qt 6.4's ListView loses track of an item that it is making in the background if its rows go meanwhile.
void finishItems(QQmlEngine& qml) {
    if (QQmlIncubationController* items = qml.incubationController())
        items->incubateFor(1000);
}

/// Made if need be, and closed to other users, with whatever an earlier release left in it.
QString ownFolder(QStandardPaths::StandardLocation location) {
    QString folder = QStandardPaths::writableLocation(location);
    QDir().mkpath(folder);
    keepPrivate(pathOf(folder));
    return folder;
}

} // namespace

QString dataFolder() {
    return ownFolder(QStandardPaths::AppLocalDataLocation);
}

Desktop::Desktop()
    : store_(dataFolder() + "/chats.sqlite"),
      settings_(ownFolder(QStandardPaths::AppConfigLocation) + "/settings.ini", store_),
      api_(engine_, ownFolder(QStandardPaths::AppConfigLocation) + "/api.ini"),
      indexer_([this] { return engine_.scheduler().isBusy(); }), tools_(ownFolder(QStandardPaths::AppConfigLocation)) {
    engine_.setFolder(ownFolder(QStandardPaths::CacheLocation));
    indexer_.setFolder(ownFolder(QStandardPaths::CacheLocation) + "/search", store_);
    projects_.refresh();
    connect(library_.local(), &LocalModels::changed, &indexer_, [this] {
        // Midway, the choice may fall on another model, which would cost the indexes their vectors.
        if (!library_.local()->isSearching())
            indexer_.setEmbedder(library_.local()->embedder());
    });
    connect(&models_, &ModelController::modelChanged, &library_, [this] {
        library_.local()->setCurrent(models_.path());
        library_.draftOffer()->suit(models_.hosts().isEmpty() ? models_.info() : nullptr);
    });
    connect(&models_, &ModelController::chosen, &library_, [this] { library_.adopt(models_.path()); });
    connect(&library_, &Library::downloaded, &models_, [this](const QString& path) {
        // A download may end at any time, and must not take the place of a model in use.
        if (library_.draftOffer()->isOfferedAt(path))
            models_.lookForDraft();
        else if (isEmbeddingModel(pathOf(path)))
            models_.setNotice(Library::tr("The model for search has been downloaded."));
        else if (models_.isLoaded() || models_.isLoading())
            models_.setNotice(Library::tr("The download has finished. Open it from the library (Ctrl+O)."));
        else
            models_.open(path);
    });
}

Desktop::~Desktop() {
    if (qml_)
        finishItems(*qml_);
}

void Desktop::open(const QUrl& location) {
    switch (kindOfFile(location)) {
    case FileKind::Document:
        outbox_.files()->attach(location);
        break;
    case FileKind::Chat:
        chats_.importFile(location.toLocalFile());
        break;
    case FileKind::Model:
        models_.openUrl(location);
        break;
    }
}

QQuickWindow* Desktop::show() {
    static NoNetworkFactory noNetwork;
    qml_ = std::make_unique<QQmlApplicationEngine>();
    qml_->setNetworkAccessManagerFactory(&noNetwork);
    qml_->addImportPath("qrc:/qt/qml");
    qml_->addImageProvider("icon", new IconProvider);
    qml_->setInitialProperties({{"settings", QVariant::fromValue(&settings_)},
                                {"models", QVariant::fromValue(&models_)},
                                {"api", QVariant::fromValue(&api_)},
                                {"tools", QVariant::fromValue(&tools_)},
                                {"chat", QVariant::fromValue(&chat_)},
                                {"outbox", QVariant::fromValue(&outbox_)},
                                {"forecast", QVariant::fromValue(&forecast_)},
                                {"chats", QVariant::fromValue(&chats_)},
                                {"projects", QVariant::fromValue(&projects_)},
                                {"library", QVariant::fromValue(&library_)},
                                {"systemTheme", QVariant::fromValue(&systemTheme_)}});
    qml_->load(QUrl("qrc:/qt/qml/Parlor/Main.qml"));
    connect(chat_.messages(), &MessageList::rowsAboutToBeRemoved, qml_.get(), [this] { finishItems(*qml_); });
    auto* window = qobject_cast<QQuickWindow*>(qml_->rootObjects().value(0));
    if (window != nullptr) {
        connect(window, SIGNAL(fileDropped(QUrl)), this, SLOT(open(QUrl)));
        // The user may have been editing a source, or mcp.json.
        connect(window, &QWindow::activeChanged, &projects_, [this, window] {
            if (!window->isActive())
                return;
            projects_.current()->refresh();
            tools_.toolServers().reload();
        });
        notifyOfLongReplies(engine_, *window);
        new RestingCursor(*window);
    }
    return window;
}

} // namespace parlor::app

// Here, and not with the other classes' meta-objects, so that a program with no window need not link the QML.
#include "moc_desktop.cpp" // NOLINT(bugprone-suspicious-include)
