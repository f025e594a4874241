#pragma once

#include <QJsonArray>
#include <QJsonObject>
#include <QMap>
#include <QTcpServer>

namespace parlor::test {

/// A hub on the loopback interface that serves the same files for every repository. Like the real one, it lists
/// weights as Git LFS files, and redirects to them on a server of another origin. It also answers as a proxy would.
class MockHub : public QTcpServer {
public:
    MockHub();

    QString endpoint() const;
    void hangUp();

    QMap<QString, QByteArray> files; ///< By path.
    QJsonObject description;
    QJsonArray searchResults;
    qsizetype pageSize = 1000;
    QByteArray gateToken; ///< If set, weights are refused to any other token.

    // Faults of the listing and the search.
    int listingStatus = 200;
    QByteArray listing;
    // Faults in the transfer of weights.
    QString redirectTo;
    int status = 200;
    qsizetype hangAfter = -1; ///< Bytes of each answer.
    qsizetype cutAt = -1;     ///< The place in the file past which the connection always breaks.
    bool ignoreRanges = false;
    QByteArray wrongBytes;

    QStringList requests;        ///< Each one's target, as it was sent.
    QList<qint64> weightOffsets; ///< Where each transfer of weights was asked to start.
    QStringList hubTokens;       ///< The tokens that reached the hub.
    QStringList storageTokens;   ///< And those that reached the other server.

private:
    void serve(QTcpServer& server, QStringList& tokens);
    void answer(QTcpSocket& socket, const QString& request);
    void sendListing(QTcpSocket& socket, const QUrl& url) const;
    void sendFile(QTcpSocket& socket, const QString& name, const QString& request) const;
    void sendWeights(QTcpSocket& socket, const QString& name, const QString& request);

    QTcpServer storage_{this};
};

} // namespace parlor::test
