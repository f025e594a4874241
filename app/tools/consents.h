#pragma once

#include "app/tools/tool.h"

#include <QMap>

namespace parlor::app {

/// The tools that may always run, each as it was when that was said.
class Consents {
public:
    /// Without a path, they are kept in memory alone.
    explicit Consents(QString path);

    bool has(const Tool& tool) const;
    /// By their own names.
    QStringList toolsOf(const QString& server) const;
    /// `entry` is the fingerprint of the tool's server.
    void give(const Tool& tool, const QByteArray& entry);
    void withdraw(const Tool& tool);

    /// Ends those of any server that is not among these, by name and fingerprint.
    void keepOnly(const QMap<QString, QByteArray>& entries);
    /// Ends those of any of these tools that is now another.
    void endChanged(const QList<Tool>& listed);

    QString problem() const { return problem_; }

private:
    struct Consent {
        QString server;
        QString tool;
        QByteArray entry;
        QByteArray definition;

        bool isFor(const Tool& other) const { return server == other.server && tool == other.ownName; }
    };

    void end(const std::function<bool(const Consent&)>& ends);
    void save();

    QString path_;
    QList<Consent> consents_;
    QString problem_;
};

} // namespace parlor::app
