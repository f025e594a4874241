#pragma once

#include "app/composer/message_tokens.h"
#include "app/composer/oversize.h"
#include "app/composer/unsent_files.h"

#include <QCoro/QCoroTask>
#include <QtQmlIntegration/qqmlintegration.h>

namespace parlor::app {

class Chat;
class ModelController;
class Settings;

/// Holds a message of the chat in view from the moment of Send until it is known to fit the context.
class Outbox : public QObject {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("Passed in by the application")

    Q_PROPERTY(parlor::app::UnsentFiles* files READ files CONSTANT)
    /// Whether a message is waiting for its files, its model or its count. Changing the message calls that off.
    Q_PROPERTY(bool waiting READ isWaiting NOTIFY changed)
    /// Why the message was held back.
    Q_PROPERTY(QString warning READ warning NOTIFY changed)
    /// As Oversize::ways(), while there is a warning.
    Q_PROPERTY(QVariantList ways READ ways NOTIFY waysChanged)

public:
    Outbox(Chat& chat, ModelController& models, Settings& settings);
    ~Outbox() override;

    /// Sends the chat's unsent message. One that is larger than the context stays, with a warning.
    Q_INVOKABLE void send();
    /// Likewise for a new version of the message in a row, which leaves the unsent one as it is.
    Q_INVOKABLE void sendEdit(int row, const QString& text);
    /// Answers the warning with one of the ways().
    Q_INVOKABLE void sendBy(int way);
    Q_INVOKABLE void sendAnyway();
    /// Calls off a message that waits, and its warning.
    Q_INVOKABLE void holdBack();

    UnsentFiles* files() { return &files_; }
    bool isWaiting() const { return attempt_ && !attempt_->oversize; }
    QString warning() const;
    QVariantList ways() const;

signals:
    void changed();
    void waysChanged();

private:
    struct Attempt {
        std::optional<ChatMessage> edit; ///< What is sent in place of the unsent message, with its old version's id.
        std::stop_source stop = {};
        std::optional<Oversize> oversize = {}; ///< Set once it has ended in a warning.
    };

    void start(std::optional<ChatMessage> edit, int largerContext = 0);
    QCoro::Task<> deliver(std::optional<ChatMessage> edit, int largerContext, std::stop_token stop);
    bool surelyFits(const ChatMessage& message) const;
    Oversize sizeOf(const ChatMessage& message, const MessageTokens& tokens) const;
    void queue(Attachment::Use use);
    const Oversize* oversize() const { return attempt_ && attempt_->oversize ? &*attempt_->oversize : nullptr; }

    Chat& chat_;
    ModelController& models_;
    Settings& settings_;
    UnsentFiles files_{chat_, models_};
    std::optional<Attempt> attempt_;
};

} // namespace parlor::app
