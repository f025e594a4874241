#include "app/desktop/desktop.h"

#include "app/desktop/icon_provider.h"
#include "app/desktop/reply_notifier.h"
#include "app/library/model_browser.h"

#include <QNetworkAccessManager>
#include <QNetworkRequest>
#include <QQmlApplicationEngine>
#include <QQmlExtensionPlugin>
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

} // namespace

QString dataFolder() {
    return QStandardPaths::writableLocation(QStandardPaths::AppLocalDataLocation);
}

Desktop::Desktop()
    : settings_(QStandardPaths::writableLocation(QStandardPaths::AppConfigLocation) + "/settings.ini"),
      store_(dataFolder() + "/chats.sqlite"), catalogue_(":/catalogue.json", hubEndpoint(), modelsFolder()) {
    QObject::connect(&catalogue_, &Catalogue::downloaded, &models_, [this](const QString& path) {
        // A download may end at any time, and must not cut a reply short.
        if (chat_.isAnyChatReplying())
            models_.setNotice(Catalogue::tr("The download has finished. Open it from “Get a model”."));
        else
            models_.open(path);
    });
}

Desktop::~Desktop() = default;

void Desktop::open(const QUrl& location) {
    if (ChatList::isChatFile(location))
        chats_.importChat(location);
    else
        models_.openUrl(location);
}

QQuickWindow* Desktop::show() {
    static NoNetworkFactory noNetwork;
    qml_ = std::make_unique<QQmlApplicationEngine>();
    qml_->setNetworkAccessManagerFactory(&noNetwork);
    qml_->addImportPath("qrc:/qt/qml");
    qml_->addImageProvider("icon", new IconProvider);
    qml_->setInitialProperties({{"settings", QVariant::fromValue(&settings_)},
                                {"models", QVariant::fromValue(&models_)},
                                {"chat", QVariant::fromValue(&chat_)},
                                {"draft", QVariant::fromValue(&draft_)},
                                {"chats", QVariant::fromValue(&chats_)},
                                {"catalogue", QVariant::fromValue(&catalogue_)},
                                {"systemTheme", QVariant::fromValue(&systemTheme_)}});
    qml_->load(QUrl("qrc:/qt/qml/Parlor/Main.qml"));
    auto* window = qobject_cast<QQuickWindow*>(qml_->rootObjects().value(0));
    if (window != nullptr)
        notifyOfLongReplies(engine_, *window);
    return window;
}

} // namespace parlor::app
