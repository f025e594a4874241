#pragma once

#include "app/replies/call_runner.h"

namespace parlor::app {

class Chat;
class ChatStore;
class ModelController;

/// The tools of the chat in view: which it may use, and the user's answers to their calls.
class ToolChoice : public QObject {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("Owned by Chat")

    Q_PROPERTY(int chosenCount READ chosenCount NOTIFY changed)
    Q_PROPERTY(bool starting READ isStarting NOTIFY changed)
    /// For each built-in tool and each server: its `key`, `name`, `description` and `cost`, and whether it is `chosen`
    /// and has `failed`.
    Q_PROPERTY(QVariantList options READ options NOTIFY changed)
    /// Says so if the chosen ones leave too little of the context.
    Q_PROPERTY(QString caution READ caution NOTIFY changed)
    /// Whether a reply in another chat, or on another branch, waits for consent.
    Q_PROPERTY(bool askingElsewhere READ isAskingElsewhere NOTIFY askingChanged)

public:
    ToolChoice(Chat& chat, ChatStore& store, const ModelController& models);

    /// Choosing a server starts it, since only then is its cost known.
    Q_INVOKABLE void choose(const QString& key, bool chosen);
    Q_INVOKABLE void answer(int row, int call, parlor::app::CallRunner::Consent consent);
    Q_INVOKABLE void showAskingReply();
    Q_INVOKABLE void refresh() { tools_.servers().reload(); }

    /// Those of the next prompt.
    bool areKnown() const { return tools_.areKnown(keys()); }
    /// Likewise, and if not it starts their servers, so that changed() follows.
    bool prepare();

    int chosenCount() const;
    bool isStarting() const { return tools_.isStarting(keys()); }
    QVariantList options() const;
    QString caution() const;
    bool isAskingElsewhere() const { return askingElsewhere().first != 0; }

signals:
    void changed();
    void askingChanged();

private:
    QStringList keys() const;
    std::pair<ChatId, MessageId> askingElsewhere() const;
    int tokensOf(const QStringList& keys) const;

    Chat& chat_;
    ChatStore& store_;
    const ModelController& models_;
    ChatTools& tools_;
};

} // namespace parlor::app
