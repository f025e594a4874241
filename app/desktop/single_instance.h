#pragma once

#include <QLocalServer>
#include <QLockFile>
#include <QUrl>

namespace parlor::app {

/// Lets one window at a time use a data folder. A later launch hands its file to that window.
class SingleInstance : public QObject {
    Q_OBJECT

public:
    explicit SingleInstance(const QString& dataFolder);

    bool isFirst() const { return isFirst_; }
    /// Gives a location, which may be empty, to the first window. Returns whether that window received it.
    bool handOver(const QUrl& location) const;

signals:
    void launchedAgain(const QUrl& location);

private:
    void accept();

    QLockFile lock_;
    QString socketName_;
    QLocalServer server_;
    bool isFirst_ = false;
};

} // namespace parlor::app
