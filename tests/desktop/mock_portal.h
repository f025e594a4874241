#pragma once

#include "tests/app/fixtures.h"

#include <QDBusArgument>
#include <QDBusConnection>
#include <QDBusMessage>
#include <QDBusVirtualObject>
#include <QProcess>
#include <QTemporaryDir>
#include <QUrl>

namespace parlor::test {

/// A bus of the test's own, which can start no service. It becomes the session bus, if none has been used yet.
class PrivateBus {
public:
    PrivateBus() {
        const QString rules = "<busconfig><type>session</type><listen>unix:dir=" + folder_.path() +
                              "</listen><policy context='default'><allow send_destination='*'/>"
                              "<allow receive_sender='*'/><allow own='*'/></policy></busconfig>";
        daemon_.start("dbus-daemon", {"--nofork", "--print-address",
                                      "--config-file=" + saved(folder_.filePath("bus.conf"), rules.toUtf8())});
        if (!daemon_.waitForReadyRead(patienceMs))
            qFatal("dbus-daemon did not start");
        address_ = daemon_.readLine().trimmed();
        qputenv("DBUS_SESSION_BUS_ADDRESS", address_);
    }

    ~PrivateBus() {
        daemon_.kill();
        daemon_.waitForFinished();
    }

    QString address() const { return address_; }

private:
    QTemporaryDir folder_;
    QProcess daemon_;
    QByteArray address_;
};

/// The desktop portal's FileChooser, with the test in the place of the user.
class MockPortal : public QDBusVirtualObject {
public:
    struct Dialog {
        QString method;
        QString title;
        QVariantMap options;
        QString caller;
        QString handle;
    };

    struct Behaviour {
        uint version = 3;
        bool refuses = false;
        bool isSilent = false;
        /// The code of a response that is sent even before the call returns.
        std::optional<uint> answerAtOnce;
        bool choosesItsOwnHandle = false;
    };

    explicit MockPortal(const PrivateBus& bus) : bus_(QDBusConnection::connectToBus(bus.address(), "portal")) {
        bus_.registerVirtualObject(path, this, QDBusConnection::SubPath);
    }

    /// Appears on the bus, with nothing kept from an earlier time.
    void start() {
        behaviour = {};
        dialogs.clear();
        closedHandles.clear();
        bus_.registerService(service);
    }

    void stop() { bus_.unregisterService(service); }

    /// Answers a dialog, by default the latest.
    void respond(uint code, const QStringList& uris = {}, qsizetype dialog = -1) {
        const Dialog& asked = dialog < 0 ? dialogs.last() : dialogs[dialog];
        QDBusMessage signal = QDBusMessage::createTargetedSignal(asked.caller, asked.handle,
                                                                 "org.freedesktop.portal.Request", "Response");
        bus_.send(signal << code << QVariantMap{{"uris", uris}});
    }

    void pick(const QStringList& paths, qsizetype dialog = -1) {
        QStringList uris;
        for (const QString& each : paths)
            uris << QUrl::fromLocalFile(each).toString(QUrl::FullyEncoded);
        respond(0, uris, dialog);
    }

    Behaviour behaviour;
    QList<Dialog> dialogs;
    QStringList closedHandles;

private:
    static constexpr auto service = "org.freedesktop.portal.Desktop";
    static constexpr auto path = "/org/freedesktop/portal/desktop";

    QString introspect(const QString& /*path*/) const override { return {}; }

    bool handleMessage(const QDBusMessage& call, const QDBusConnection& /*connection*/) override {
        constexpr auto chooser = "org.freedesktop.portal.FileChooser";
        if (behaviour.isSilent)
            return true;
        if (call.member() == "Get" && call.arguments() == QVariantList{chooser, "version"})
            return bus_.send(call.createReply(QVariant::fromValue(QDBusVariant(behaviour.version))));
        if (call.member() == "Close" && call.interface() == "org.freedesktop.portal.Request") {
            closedHandles << call.path();
            return true;
        }
        if (behaviour.refuses || call.interface() != chooser || call.signature() != "ssa{sv}")
            return bus_.send(call.createErrorReply(QDBusError::Failed, "Refused"));

        const auto options = qdbus_cast<QVariantMap>(call.arguments()[2]);
        const QString token = behaviour.choosesItsOwnHandle ? "mine" : options["handle_token"].toString();
        const QString handle = QString("%1/request/%2/%3").arg(path, call.service().mid(1).replace(u'.', u'_'), token);
        dialogs << Dialog{call.member(), call.arguments()[1].toString(), options, call.service(), handle};
        if (behaviour.answerAtOnce)
            respond(*behaviour.answerAtOnce);
        return bus_.send(call.createReply(QVariant::fromValue(QDBusObjectPath(handle))));
    }

    QDBusConnection bus_;
};

} // namespace parlor::test
