#pragma once

#include "app/message/conversation.h"

#include <QQmlEngine>
#include <QTimer>

#include <deque>

namespace parlor::app {

class ChatStore;
class TransferJob;

/// Runs imports and the export of everything, one after another, and says how they went.
class Transfers : public QObject {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("Owned by Desktop")

    Q_PROPERTY(bool busy READ isBusy NOTIFY busyChanged)
    Q_PROPERTY(double progress READ progress NOTIFY progressChanged)
    Q_PROPERTY(QString status READ status NOTIFY progressChanged)
    Q_PROPERTY(QString report READ report NOTIFY reportChanged)
    Q_PROPERTY(QString problem READ problem NOTIFY reportChanged)

public:
    explicit Transfers(ChatStore& store);
    ~Transfers() override;

    /// Takes a file, a ZIP or a folder. `into` applies only if it is one chat, with no project of its own.
    Q_INVOKABLE void importFrom(const QString& path, qint64 into = 0);
    Q_INVOKABLE void exportAll(const QString& path);
    /// Also drops those that wait. The chats that an import has stored stay.
    Q_INVOKABLE void stop();
    /// Clears the report and the problem.
    Q_INVOKABLE void dismiss();

    bool isBusy() const { return !jobs_.empty(); }
    /// These two are of the one under way.
    double progress() const;
    QString status() const;
    /// These two cover all that have ended since it was last idle. A lone new chat that came whole has no report.
    QString report() const { return reports_.join("\n\n"); }
    QString problem() const { return problems_.join("\n\n"); }

signals:
    void busyChanged();
    void progressChanged();
    void reportChanged();
    /// The file held exactly one chat, which may have been here already.
    void broughtOne(parlor::app::ChatId chat);

private:
    void enqueue(std::unique_ptr<TransferJob> job);
    void endFirst();

    ChatStore& store_;
    std::deque<std::unique_ptr<TransferJob>> jobs_; ///< The first is under way.
    QStringList reports_;
    QStringList problems_;
    QTimer progressTimer_;
};

} // namespace parlor::app
