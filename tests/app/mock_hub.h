#pragma once

#include <QJsonArray>
#include <QJsonObject>
#include <QMap>
#include <QTcpServer>

#include <chrono>

namespace parlor::test {

/// A hub on the loopback interface that serves the same files for every repository. Like the real one, it lists
/// weights as Git LFS files, and redirects to them on a server of another origin. It also answers as a proxy would.
class MockHub : public QTcpServer {
public:
    MockHub();

    QString endpoint() const;
    void hangUp();
    /// Breaks every connection, and takes no new one for that long.
    void goDownFor(std::chrono::milliseconds time);

    QMap<QString, QByteArray> files; ///< By path.
    QJsonObject description;
    QJsonArray searchResults;
    qsizetype pageSize = 1000;
    QByteArray gateToken; ///< If set, weights are refused to any other token.

    /// Answers that are each given once, in place of the right one.
    struct Refusal {
        int status;
        QString headers = {};
    };
    QList<Refusal> listingRefusals;
    QList<Refusal> weightRefusals;

    // Faults of the listing and the search.
    int listingStatus = 200;
    QByteArray listing;
    // Faults in the transfer of weights.
    QString redirectTo;
    int status = 200;
    qsizetype hangAt = -1; ///< The place in the file at which an answer falls silent.
    qsizetype cutAt = -1;  ///< The place in the file past which the connection always breaks.
    bool ignoreRanges = false;
    QByteArray wrongBytes;

    QStringList requests;        ///< Each one's target, as it was sent.
    QList<qint64> weightOffsets; ///< Where each transfer of weights was asked to start.
    qint64 weightBytesSent = 0;
    QStringList hubTokens;     ///< The tokens that reached the hub.
    QStringList storageTokens; ///< And those that reached the other server.

private:
    void serve(QTcpServer& server, QStringList& tokens);
    void answer(QTcpSocket& socket, const QString& request);
    void sendListing(QTcpSocket& socket, const QUrl& url) const;
    void sendFile(QTcpSocket& socket, const QString& name, const QString& request) const;
    void sendWeights(QTcpSocket& socket, const QString& name, const QString& request);

    QTcpServer storage_{this};
};

} // namespace parlor::test
