// Through the XDG desktop portal. Qt 6.4 reaches that only with a platform theme that the user must have chosen.

#include "app/desktop/desktop_file_dialog.h"

#include "app/desktop/linux/portal_answers.h"

#include <QDBusArgument>
#include <QDBusConnection>
#include <QDBusMetaType>
#include <QDBusPendingReply>
#include <QDBusServiceWatcher>
#include <QDir>
#include <QElapsedTimer>
#include <QGuiApplication>
#include <QUrl>
#include <QUuid>
#include <QWindow>
#include <spdlog/spdlog.h>

namespace parlor::app {

namespace portal {
constexpr auto chooser = "org.freedesktop.portal.FileChooser";
constexpr auto request = "org.freedesktop.portal.Request";
constexpr uint firstVersionWithFolders = 3;
constexpr uint chosen = 0;
constexpr uint cancelled = 1;
constexpr int patienceMs = 3000;
/// GTK's portal answers Escape with the code of a failure, so only a failure too quick for a person counts as one.
constexpr int quickestPersonMs = 500;

/// Its kind, which is 0 for a glob, and its text.
using Pattern = std::pair<uint, QString>;
using Filter = std::pair<QString, QList<Pattern>>;
} // namespace portal

namespace {

/// The portal's globs mind the case.
QString globInAnyCase(const QString& pattern) {
    QString glob;
    for (const QChar each : pattern)
        glob += each.isLetter() ? QString("[%1%2]").arg(each.toLower(), each.toUpper()) : QString(each);
    return glob;
}

QVariant portalFilters(const QStringList& patterns) {
    qDBusRegisterMetaType<portal::Pattern>();
    qDBusRegisterMetaType<QList<portal::Pattern>>();
    qDBusRegisterMetaType<portal::Filter>();
    qDBusRegisterMetaType<QList<portal::Filter>>();
    portal::Filter wanted{patterns.join(", "), {}};
    for (const QString& pattern : patterns)
        wanted.second << portal::Pattern(0, globInAnyCase(pattern));
    return QVariant::fromValue(QList<portal::Filter>{wanted, {DesktopFileDialog::tr("All files"), {{0, "*"}}}});
}

/// Qt 6.4 has no public way to name a window on Wayland, so there the dialog stands by itself.
QString portalParentWindow() {
    const QWindow* window = QGuiApplication::topLevelWindows().value(0);
    return window != nullptr && QGuiApplication::platformName() == "xcb" ? "x11:" + QString::number(window->winId(), 16)
                                                                         : QString();
}

void giveUpOn(DesktopFileDialog& dialog, const QString& reason) {
    spdlog::info("The desktop's file dialog is not used: {}", reason.toStdString());
    dialog.close();
    emit dialog.failed();
}

} // namespace

/// An exchange with the portal, of which nothing more is heard once this is gone.
class DesktopFileDialog::Request {
public:
    explicit Request(DesktopFileDialog& dialog) : dialog_(dialog) {
        age_.start();
        connect(answers_, &PortalAnswers::responded, &dialog_,
                [this](uint code, const QVariantMap& results) { takeResponse(code, results); });
    }
    Request(const Request&) = delete;
    Request& operator=(const Request&) = delete;

    ~Request() {
        if (!handle_.isEmpty())
            bus_.send(QDBusMessage::createMethodCall(portal::service, handle_, portal::request, "Close"));
        listenAt({});
        // It may be in the middle of a signal.
        portalWatcher_->disconnect(&dialog_);
        for (QObject* call : portalWatcher_->children())
            call->disconnect(&dialog_);
        portalWatcher_->deleteLater();
    }

    void call(const QDBusMessage& message, std::function<void(const QVariant&)> take) {
        auto* pending = new QDBusPendingCallWatcher(bus_.asyncCall(message, portal::patienceMs), portalWatcher_);
        connect(pending, &QDBusPendingCallWatcher::finished, &dialog_, [this, pending, take = std::move(take)] {
            if (pending->isError())
                giveUpOn(dialog_, pending->error().name());
            else
                take(pending->reply().arguments().value(0));
        });
    }

    /// Calls a method whose answer comes later, as a signal.
    void showDialog(const QString& method, QVariantMap options) {
        // The signal may come before the reply that says where, so the portal lets a caller choose the place.
        const QString token = "parlor_" + QUuid::createUuid().toString(QUuid::Id128);
        listenAt(QString("%1/request/%2/%3").arg(portal::path, bus_.baseService().mid(1).replace(u'.', u'_'), token));
        options["handle_token"] = token;

        connect(portalWatcher_, &QDBusServiceWatcher::serviceUnregistered, &dialog_,
                [this] { giveUpOn(dialog_, "the portal has ended"); });
        QDBusMessage message = QDBusMessage::createMethodCall(portal::service, portal::path, portal::chooser, method);
        message << portalParentWindow() << dialog_.title_ << options;
        call(message, [this](const QVariant& handle) { listenAt(handle.value<QDBusObjectPath>().path()); });
    }

private:
    void listenAt(const QString& handle) {
        if (handle == handle_)
            return;
        const char* signal = SIGNAL(responded(uint, QVariantMap));
        if (!handle_.isEmpty())
            bus_.disconnect(portal::service, handle_, portal::request, "Response", answers_, signal);
        handle_ = handle;
        if (!handle_.isEmpty())
            bus_.connect(portal::service, handle_, portal::request, "Response", answers_, signal);
    }

    /// It ends this request.
    void takeResponse(uint code, const QVariantMap& results) {
        listenAt({});
        QStringList paths;
        for (const QString& uri : results["uris"].toStringList())
            if (const QUrl location(uri); code == portal::chosen && location.isLocalFile())
                paths << QDir::cleanPath(location.toLocalFile());

        DesktopFileDialog& dialog = dialog_;
        if (code == portal::chosen && paths.isEmpty()) {
            giveUpOn(dialog, "it gave no file on this computer");
        } else if (code > portal::cancelled && age_.elapsed() < portal::quickestPersonMs) {
            giveUpOn(dialog, "the portal could not show it");
        } else {
            dialog.close();
            emit dialog.finished(paths);
        }
    }

    DesktopFileDialog& dialog_;
    QDBusConnection bus_ = QDBusConnection::sessionBus();
    /// It owns the calls under way, and the answers.
    QDBusServiceWatcher* portalWatcher_ =
        new QDBusServiceWatcher(portal::service, bus_, QDBusServiceWatcher::WatchForUnregistration, &dialog_);
    PortalAnswers* answers_ = new PortalAnswers(portalWatcher_);
    QString handle_;
    QElapsedTimer age_;
};

DesktopFileDialog::DesktopFileDialog(QObject* parent) : QObject(parent) {}

DesktopFileDialog::~DesktopFileDialog() = default;

void DesktopFileDialog::lookFor() {
    if (!QDBusConnection::sessionBus().isConnected()) {
        giveUpOn(*this, "there is no session bus");
        return;
    }
    QDBusMessage message =
        QDBusMessage::createMethodCall(portal::service, portal::path, "org.freedesktop.DBus.Properties", "Get");
    message << QString(portal::chooser) << QString("version");
    request_ = std::make_unique<Request>(*this);
    request_->call(message, [this](const QVariant& version) {
        if (version.value<QDBusVariant>().variant().toUInt() >= portal::firstVersionWithFolders)
            emit found();
        else
            giveUpOn(*this, "the portal is too old");
    });
}

void DesktopFileDialog::open(Purpose purpose, const QString& folder, const QString& name) {
    QVariantMap options;
    if (!action_.isEmpty())
        options["accept_label"] = action_;
    if (QDir::isAbsolutePath(folder) && QFileInfo(folder).isDir())
        options["current_folder"] = QFile::encodeName(folder).append('\0');
    if (purpose == SaveFile) {
        options["current_name"] = name;
    } else {
        options["multiple"] = several_;
        options["directory"] = purpose == OpenFolders;
    }
    if (purpose == OpenFiles && !patterns_.isEmpty())
        options["filters"] = portalFilters(patterns_);
    request_ = std::make_unique<Request>(*this);
    request_->showDialog(purpose == SaveFile ? "SaveFile" : "OpenFile", options);
}

void DesktopFileDialog::close() {
    request_.reset();
}

} // namespace parlor::app
