#pragma once

#include "app/chat/part_list.h"
#include "app/message/conversation.h"

#include <QAbstractListModel>
#include <QtQmlIntegration/qqmlintegration.h>

namespace parlor::app {

/// The branch in view, oldest first.
class MessageList : public QAbstractListModel {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("Owned by Chat")

    Q_PROPERTY(int firstRemembered READ firstRemembered NOTIFY memoryChanged)
    /// The names of the attachments that the model has read whole, and has since forgotten at least the start of.
    Q_PROPERTY(QStringList forgottenDocuments READ forgottenDocuments NOTIFY memoryChanged)

public:
    enum Role {
        Author = Qt::UserRole, ///< The name of its MessageRole.
        Content,               ///< A PartList.
        Text,
        Wordless, ///< It has no thinking, no text and no call.
        Awaited,  ///< The model has yet to write the first word of a round.
        Thinking, ///< The model is writing its thinking now.
        ThinkingSeconds,
        Waiting,
        Streaming,
        Unfinished,
        Stats,
        Note,
        Branch,
        Branches,
        Instalment,
        EditedText
    };

    int rowCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QHash<int, QByteArray> roleNames() const override;

    const QList<ChatMessage>& messages() const { return messages_; }
    /// -1 if it is not in view.
    int rowOf(MessageId message) const;
    /// The first row that the model still sees whole, which may be past the last. 0 while nothing is forgotten.
    int firstRemembered() const { return firstRemembered_; }
    QStringList forgottenDocuments() const { return forgottenDocuments_; }
    /// The replies to the instalments of a document, up to a row's.
    Q_INVOKABLE QString instalmentsUpTo(int row) const;

    /// Keeps the rows that the two branches share.
    void show(const Conversation& chat);
    void update(const ChatMessage& message);

signals:
    void memoryChanged();

private:
    PartList* partListOf(int row) const;
    void truncate(int rows);
    void findMemory();

    QList<ChatMessage> messages_;
    QList<QList<MessageId>> siblings_;
    mutable QList<PartList*> partLists_; ///< Each is null until a view asks for it.
    int firstRemembered_ = 0;
    QStringList forgottenDocuments_;
};

/// Such as "SmolLM2 · 212 tokens · 48.1 tokens/s · 0.3 s to first token · finished".
QString statsOf(const ChatMessage& reply);
/// The same without the model.
QString figuresOf(const ChatMessage& reply);
/// What the user should know, such as why a reply was cut short.
QString noteOn(const ChatMessage& reply);

} // namespace parlor::app
