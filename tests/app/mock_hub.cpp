#include "tests/app/mock_hub.h"

#include <QCryptographicHash>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QRegularExpression>
#include <QTcpSocket>

namespace parlor::test {
namespace {

bool isWeights(const QString& name) {
    return name.endsWith(".gguf") || name.endsWith(".safetensors");
}

QString blobId(const QByteArray& bytes) {
    const QByteArray blob = "blob " + QByteArray::number(bytes.size()) + '\0' + bytes;
    return QCryptographicHash::hash(blob, QCryptographicHash::Sha1).toHex();
}

void sendHead(QTcpSocket& socket, int status, qsizetype length, const QString& more = {}) {
    const QString head = QString("HTTP/1.1 %1 Mock\r\nConnection: close\r\nContent-Length: %2\r\n");
    socket.write((head.arg(status).arg(length) + more + "\r\n").toUtf8());
}

void send(QTcpSocket& socket, int status, const QByteArray& body, const QString& more = {}) {
    sendHead(socket, status, body.size(), more);
    socket.write(body);
    socket.disconnectFromHost();
}

} // namespace

MockHub::MockHub() {
    listen(QHostAddress::LocalHost);
    connect(this, &QTcpServer::newConnection, this, [this] {
        QTcpSocket* socket = nextPendingConnection();
        connect(socket, &QTcpSocket::readyRead, this, [this, socket] {
            if (socket->peek(socket->bytesAvailable()).endsWith("\r\n\r\n"))
                answer(*socket, socket->readAll());
        });
    });
}

QString MockHub::endpoint() const {
    return QString("http://127.0.0.1:%1").arg(serverPort());
}

void MockHub::hangUp() {
    for (QTcpSocket* socket : findChildren<QTcpSocket*>())
        socket->close();
}

void MockHub::answer(QTcpSocket& socket, const QString& request) {
    const QString path = request.section(u' ', 1, 1);
    const QString name = path.section(u'/', -1);
    requests << path;
    if (path.startsWith("/api/models/") && path.endsWith("/tree/main"))
        send(socket, listingStatus, listing.isEmpty() ? list() : listing);
    else if (path.startsWith("/storage/"))
        sendWeights(socket, name, request);
    else if (!path.contains("/resolve/main/") || !files.contains(name))
        send(socket, 404, "Not found");
    else if (isWeights(name))
        send(socket, 302, "Found. Redirecting", "Location: " + endpoint() + "/storage/" + name + "\r\n");
    else
        send(socket, 200, files[name]);
}

void MockHub::sendWeights(QTcpSocket& socket, const QString& name, const QString& request) {
    const qint64 asked = QRegularExpression(R"((?i)range: bytes=(\d+)-)").match(request).captured(1).toLongLong();
    weightOffsets << asked;
    if (status != 200) {
        send(socket, status, "Refused");
        return;
    }
    const qint64 start = ignoreRanges ? 0 : asked;
    const QByteArray whole = wrongBytes.isEmpty() ? files[name] : wrongBytes;
    const QByteArray body = whole.mid(start);
    const QString range =
        QString("Content-Range: bytes %1-%2/%3\r\n").arg(start).arg(whole.size() - 1).arg(whole.size());
    sendHead(socket, start > 0 ? 206 : 200, body.size(), start > 0 ? range : QString());
    socket.write(hangAfter < 0 ? body : body.left(hangAfter));
    if (hangAfter < 0)
        socket.disconnectFromHost();
}

QByteArray MockHub::list() const {
    QJsonArray entries{QJsonObject{{"type", "directory"}, {"path", "config.json"}, {"size", 0}, {"oid", "00"}}};
    for (auto file = files.begin(); file != files.end(); ++file) {
        QJsonObject entry{{"type", "file"}, {"path", file.key()}, {"size", file->size()}, {"oid", blobId(*file)}};
        if (isWeights(file.key())) {
            const QString hash = QCryptographicHash::hash(*file, QCryptographicHash::Sha256).toHex();
            entry["lfs"] = QJsonObject{{"oid", hash}, {"size", file->size()}, {"pointerSize", 134}};
            entry["oid"] = blobId("a pointer");
        }
        entries << entry;
    }
    return QJsonDocument(entries).toJson();
}

} // namespace parlor::test
