#pragma once

#include <QMap>
#include <QTcpServer>

namespace parlor::test {

/// A hub on the loopback interface that serves the same files for every repository. Like the real one, it lists
/// weights as Git LFS files and redirects to them.
class MockHub : public QTcpServer {
public:
    MockHub();

    QString endpoint() const;
    void hangUp();

    QMap<QString, QByteArray> files;

    // Faults. All but the first two are in the transfer of weights.
    int listingStatus = 200;
    QByteArray listing;
    int status = 200;
    qsizetype hangAfter = -1;
    bool ignoreRanges = false;
    QByteArray wrongBytes;

    QStringList requests;
    QList<qint64> weightOffsets; ///< Where each transfer of weights was asked to start.

private:
    void answer(QTcpSocket& socket, const QString& request);
    void sendWeights(QTcpSocket& socket, const QString& name, const QString& request);
    QByteArray list() const;
};

} // namespace parlor::test
