#include "tests/app/mock_hub.h"

#include <QCryptographicHash>
#include <QJsonDocument>
#include <QRegularExpression>
#include <QTcpSocket>
#include <QTimer>
#include <QUrlQuery>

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

void sendNext(QTcpSocket& socket, QList<MockHub::Refusal>& refusals) {
    const MockHub::Refusal refusal = refusals.takeFirst();
    send(socket, refusal.status, "<html>No</html>", refusal.headers.isEmpty() ? QString() : refusal.headers + "\r\n");
}

QString tokenIn(const QString& request) {
    return QRegularExpression(R"((?i)authorization: Bearer (\S+))").match(request).captured(1);
}

QJsonObject entryFor(const QString& name, const QByteArray& bytes) {
    QJsonObject entry{{"type", "file"}, {"path", name}, {"size", bytes.size()}, {"oid", blobId(bytes)}};
    if (isWeights(name)) {
        const QString hash = QCryptographicHash::hash(bytes, QCryptographicHash::Sha256).toHex();
        entry["lfs"] = QJsonObject{{"oid", hash}, {"size", bytes.size()}, {"pointerSize", 134}};
        entry["oid"] = blobId("a pointer");
    }
    return entry;
}

} // namespace

MockHub::MockHub() {
    serve(*this, hubTokens);
    serve(storage_, storageTokens);
}

QString MockHub::endpoint() const {
    return QString("http://127.0.0.1:%1").arg(serverPort());
}

void MockHub::hangUp() {
    for (QTcpSocket* socket : findChildren<QTcpSocket*>())
        socket->close();
}

void MockHub::goDownFor(std::chrono::milliseconds time) {
    QTimer::singleShot(time, this, [this, port = serverPort()] { listen(QHostAddress::LocalHost, port); });
    close();
    hangUp();
}

void MockHub::serve(QTcpServer& server, QStringList& tokens) {
    server.listen(QHostAddress::LocalHost);
    connect(&server, &QTcpServer::newConnection, this, [this, &server, &tokens] {
        QTcpSocket* socket = server.nextPendingConnection();
        connect(socket, &QTcpSocket::readyRead, this, [this, socket, &tokens] {
            if (!socket->peek(socket->bytesAvailable()).endsWith("\r\n\r\n"))
                return;
            const QString request = socket->readAll();
            if (!tokenIn(request).isEmpty())
                tokens << tokenIn(request);
            answer(*socket, request);
        });
    });
}

void MockHub::answer(QTcpSocket& socket, const QString& request) {
    requests << request.section(u' ', 1, 1);
    const QUrl url(requests.last());
    const QString path = url.path();
    if (request.startsWith("CONNECT"))
        send(socket, 502, "No tunnels");
    else if (path.startsWith("/api/models") && !listingRefusals.isEmpty())
        sendNext(socket, listingRefusals);
    else if (path == "/api/models")
        send(socket, listingStatus, QJsonDocument(searchResults).toJson());
    else if (path.startsWith("/api/models/") && path.contains("/tree/"))
        sendListing(socket, url);
    else if (path.startsWith("/api/models/"))
        send(socket, description.isEmpty() ? 404 : 200, QJsonDocument(description).toJson());
    else if (path.startsWith("/storage/"))
        sendWeights(socket, path.section(u'/', 2), request);
    else
        sendFile(socket, url.path(QUrl::FullyEncoded).section("/resolve/", 1).section(u'/', 1), request);
}

void MockHub::sendListing(QTcpSocket& socket, const QUrl& url) const {
    const QUrlQuery query(url);
    QList<QJsonObject> entries{{{"type", "directory"}, {"path", "config.json"}, {"size", 0}, {"oid", "00"}}};
    for (auto file = files.begin(); file != files.end(); ++file)
        if (query.queryItemValue("recursive") == "true" || !file.key().contains(u'/'))
            entries << entryFor(file.key(), *file);

    const qsizetype start = query.queryItemValue("cursor").toInt();
    QJsonArray page;
    for (const QJsonObject& entry : entries.mid(start, pageSize))
        page << entry;
    const QString next = "Link: <" + endpoint() + url.path() +
                         "?recursive=true&cursor=" + QString::number(start + pageSize) + ">; rel=\"next\"\r\n";
    send(socket, listingStatus, listing.isEmpty() ? QJsonDocument(page).toJson() : listing,
         start + pageSize < entries.size() ? next : QString());
}

void MockHub::sendFile(QTcpSocket& socket, const QString& name, const QString& request) const {
    const QString path = QUrl::fromPercentEncoding(name.toUtf8());
    const QString stored = "http://127.0.0.1:" + QString::number(storage_.serverPort()) + "/storage/" + name;
    if (!files.contains(path))
        send(socket, 404, "Not found", "X-Error-Code: EntryNotFound\r\n");
    else if (!isWeights(path))
        send(socket, 200, files[path]);
    else if (!gateToken.isEmpty() && tokenIn(request) != gateToken)
        send(socket, 401, "Restricted", "X-Error-Code: GatedRepo\r\nWWW-Authenticate: Bearer realm=\"hub\"\r\n");
    else
        send(socket, 302, "Found", "Location: " + (redirectTo.isEmpty() ? stored : redirectTo) + "\r\n");
}

void MockHub::sendWeights(QTcpSocket& socket, const QString& name, const QString& request) {
    const auto range = QRegularExpression(R"((?i)range: bytes=(\d+)-(\d*))").match(request);
    weightOffsets << range.captured(1).toLongLong();
    if (status != 200)
        weightRefusals << Refusal{status};
    if (!weightRefusals.isEmpty()) {
        sendNext(socket, weightRefusals);
        return;
    }
    const QByteArray whole = wrongBytes.isEmpty() ? files[name] : wrongBytes;
    const bool isPart = range.hasMatch() && !ignoreRanges;
    const qint64 start = isPart ? weightOffsets.last() : 0;
    const QByteArray upToEnd =
        isPart && range.capturedLength(2) > 0 ? whole.left(range.captured(2).toLongLong() + 1) : whole;
    const QString part =
        QString("Content-Range: bytes %1-%2/%3\r\n").arg(start).arg(upToEnd.size() - 1).arg(whole.size());
    sendHead(socket, isPart ? 206 : 200, upToEnd.mid(start).size(), isPart ? part : QString());
    const bool hangs = hangAt >= 0 && hangAt < upToEnd.size();
    weightBytesSent += socket.write(upToEnd.left(hangs ? hangAt : cutAt < 0 ? whole.size() : cutAt).mid(start));
    if (!hangs)
        socket.disconnectFromHost();
}

} // namespace parlor::test
