#pragma once

#include "app/composer/oversize.h"
#include "app/composer/unsent_files.h"

#include <QCoro/QCoroTask>
#include <QtQmlIntegration/qqmlintegration.h>

namespace parlor::app {

class Chat;
class ModelController;
class Settings;

/// The unsent message of the chat in view: counts its tokens, and sends it once it is known to fit.
class Draft : public QObject {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("Passed in by the application")

    Q_PROPERTY(parlor::app::DraftFiles* files READ files CONSTANT)
    /// Whether the message goes once its files are read and its model's context is known. An edit calls that off.
    Q_PROPERTY(bool waiting READ isWaiting NOTIFY waitingChanged)
    /// Why the message was held back.
    Q_PROPERTY(QString warning READ warning NOTIFY warningChanged)
    /// As Oversize::ways(), while there is a warning.
    Q_PROPERTY(QVariantList ways READ ways NOTIFY waysChanged)

public:
    Draft(Chat& chat, ModelController& models, Settings& settings);

    /// Waits for the files that are being read. A message larger than the context stays, with a warning.
    Q_INVOKABLE void send();
    /// Likewise for a new version of the message in a row, which leaves the draft as it is.
    Q_INVOKABLE void sendEdit(int row, const QString& text);
    Q_INVOKABLE void sendAnyway() { sendAs(Attachment::Use::Whole); }
    /// Takes one of the ways().
    Q_INVOKABLE void sendBy(int way);
    /// Calls off a message that waits, and its warning.
    Q_INVOKABLE void holdBack();

    DraftFiles* files() { return &files_; }
    QString warning() const;
    QVariantList ways() const { return ways_; }
    bool isWaiting() const { return sendWanted_; }
    /// Whether anything is being read or counted.
    bool isBusy() const { return files_.isReading() || counting_; }

signals:
    void waitingChanged();
    void warningChanged();
    void waysChanged();

private:
    void recount();
    QCoro::Task<> count();
    ChatMessage outgoing() const;
    int expectedContext() const;
    void sendIfReady();
    void sendOrWarn(const Oversize& size);
    void sendAs(Attachment::Use use);
    void dropWarning();
    void findWays();

    Chat& chat_;
    ModelController& models_;
    Settings& settings_;
    DraftFiles files_{chat_};
    bool counting_ = false;
    bool countIsStale_ = false;
    bool sendWanted_ = false;
    std::optional<ChatMessage> edit_; ///< What is to be sent in place of the draft, with the id of its old version.
    bool loadTried_ = false;          ///< Whether the chat's model was opened to learn its context.
    bool awaitsContext_ = false;
    std::optional<Oversize> oversize_;
    QVariantList ways_;
};

} // namespace parlor::app
