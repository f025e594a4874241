#include "app/desktop/single_instance.h"

#include <QCryptographicHash>
#include <QFileInfo>
#include <QLocalSocket>
#include <QStandardPaths>
#include <QThread>

namespace parlor::app {

SingleInstance::SingleInstance(const QString& dataFolder)
    : lock_(dataFolder + "/window.lock"),
      socketName_(QStandardPaths::writableLocation(QStandardPaths::RuntimeLocation) + "/parlor-" +
                  QCryptographicHash::hash(dataFolder.toUtf8(), QCryptographicHash::Sha1).toHex().left(12)) {
    // The lock of a process that has died is still taken over, where the folder can be written.
    lock_.setStaleLockTime(0);
    const bool isLocked =
        !lock_.tryLock(0) && lock_.error() == QLockFile::LockFailedError && QFileInfo(dataFolder).isWritable();
    // A window that started on a full disk has no lock, so its socket is tried too.
    QLocalSocket probe;
    if (!isLocked)
        probe.connectToServer(socketName_);
    isFirst_ = !isLocked && !probe.waitForConnected();
    if (!isFirst_)
        return;
    QLocalServer::removeServer(socketName_);
    connect(&server_, &QLocalServer::newConnection, this, &SingleInstance::accept);
    server_.listen(socketName_);
}

bool SingleInstance::handOver(const QUrl& location) const {
    // The first window may hold the lock and not be listening yet.
    for (int attempt = 0; attempt < 30; ++attempt) {
        QLocalSocket socket;
        socket.connectToServer(socketName_);
        if (socket.waitForConnected()) {
            socket.write(location.toEncoded() + '\n');
            return socket.waitForBytesWritten();
        }
        QThread::msleep(100);
    }
    return false;
}

void SingleInstance::accept() {
    while (QLocalSocket* socket = server_.nextPendingConnection()) {
        connect(socket, &QLocalSocket::disconnected, socket, &QObject::deleteLater);
        connect(socket, &QLocalSocket::readyRead, this, [this, socket] {
            if (socket->canReadLine())
                emit launchedAgain(QUrl::fromEncoded(socket->readLine().trimmed()));
        });
    }
}

} // namespace parlor::app
