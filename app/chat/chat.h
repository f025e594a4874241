#pragma once

#include "app/chat/message_list.h"
#include "app/chat/message_removal.h"
#include "app/chat/tool_choice.h"
#include "app/replies/reply_queue.h"
#include "app/settings/chat_values.h"

namespace parlor::app {

/// The chat in view, and what the user can do to it. Rows are those of messages().
class Chat : public QObject {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("Passed in by the application")

    Q_PROPERTY(parlor::app::MessageList* messages READ messages CONSTANT)
    Q_PROPERTY(parlor::app::Gauges* gauges READ gauges CONSTANT)
    Q_PROPERTY(parlor::app::ChatValues* values READ values CONSTANT)
    Q_PROPERTY(parlor::app::MessageRemoval* removal READ removal CONSTANT)
    Q_PROPERTY(parlor::app::ToolChoice* tools READ tools CONSTANT)
    Q_PROPERTY(bool temporary READ isTemporary NOTIFY chatChanged)
    /// Whether there is a temporary chat, in view or not.
    Q_PROPERTY(bool hasTemporary READ hasTemporary NOTIFY chatChanged)
    Q_PROPERTY(QString unsentText READ unsentText WRITE setUnsentText NOTIFY unsentTextChanged)
    Q_PROPERTY(bool replying READ isReplying NOTIFY replyingChanged)
    Q_PROPERTY(QString awaitedModel READ awaitedModel NOTIFY modelChanged)
    Q_PROPERTY(QString problem READ problem WRITE setProblem NOTIFY problemChanged)

public:
    Chat(EngineThread& engine, ModelController& models, Settings& settings, ChatStore& store, Indexer& indexer,
         ToolServers& servers);

    /// In the project of the chat in view.
    Q_INVOKABLE void startNew() { startIn(project()); }
    void startIn(ProjectId project);
    /// Starts one if there is none. It lasts until it is ended or Parlor quits, unless it is left empty.
    Q_INVOKABLE void showTemporary();
    Q_INVOKABLE void endTemporary() { abandon(temporaryChat); }
    void moveToProject(const QList<ChatId>& chats, ProjectId project);
    /// Loads no model. With a message, shows a branch that has it.
    void open(ChatId chat, MessageId message = 0);

    /// Stores the unsent message and queues its reply, whether or not it fits. Outbox checks that first.
    void send(Attachment::Use use = Attachment::Use::Whole);
    /// What send() would ask of the engine.
    ReadAheadRequest readAheadRequest();
    Q_INVOKABLE void stop();
    /// Stops every reply of a chat, and leaves it if it is in view.
    void abandon(ChatId chat);
    Q_INVOKABLE void answerNow() { replies_.answerNow(id()); }
    /// Adds to the last reply, goes on to the next instalment of its document, or answers the last message.
    Q_INVOKABLE void continueReply();
    /// From now on, each question gets passages of the attachments that the model has forgotten.
    Q_INVOKABLE void searchForgottenDocuments();

    /// These two start a branch beside the row's. An edit of the user's message keeps its attachments, and is
    /// answered; `use` is for those that were read whole. Returns whether the text was taken.
    bool edit(int row, const QString& text, Attachment::Use use = Attachment::Use::Whole);
    /// Likewise for a message of this chat, even one whose branch is no longer in view.
    bool edit(const ChatMessage& old, const QString& text, Attachment::Use use);
    /// Keeps the text of a row's editor, which stays open until the edit is sent or dropped.
    Q_INVOKABLE void keepEdit(int row, const QString& text);
    Q_INVOKABLE void dropEdit(int row);
    /// The chat goes on with the other model, if one is given and it loads.
    Q_INVOKABLE void regenerate(int row, const QString& otherModel = {});
    /// Starts a reply beside the row's, with its tokens up to `token` and then one of that token's choices(). Only the
    /// model that wrote them can.
    Q_INVOKABLE void branchFrom(int row, int token, int choice);
    std::shared_ptr<const TokenRecord> tokensOf(int row) const;
    /// Shows the row's next or previous sibling.
    Q_INVOKABLE void stepBranch(int row, int step);
    /// The row's message and its siblings, the oldest first. Each has a `text`, `thinking`, `model`, `stats` and
    /// `note`, and says whether it is `pending`.
    Q_INVOKABLE QVariantList versionsOf(int row) const;
    /// After some were deleted or restored. Nothing of those that went stays in a cache or an index.
    void showMessagesOf(const Conversation& changed);

    /// The name of the chat's model, if that is not the loaded one.
    QString awaitedModel() const;
    bool isModelReady() const;
    /// Whether it has a model, or one is loaded or loading.
    bool canGetModel() const;
    QCoro::Task<> loadModel(std::stop_token stop) { return replies_.loadModelOf(chat_, std::move(stop)); }
    Q_INVOKABLE void useLoadedModel();
    /// Loads a model, which the chat then uses.
    void chooseModel(const QString& path);

    /// A chat as the window has it: the one in view, one that is being answered, or else the stored one. May be null.
    std::shared_ptr<Conversation> find(ChatId chat) const;

    /// 0 while it is new, unless it is temporary.
    ChatId id() const { return chat_->id; }
    bool isTemporary() const { return chat_->isTemporary(); }
    bool hasTemporary() const { return temporary_ != nullptr; }
    /// Until its first message is sent.
    bool isNew() const { return id() <= 0 && !chat_->hasBegun(); }
    ProjectId project() const { return chat_ ? chat_->project : 0; }
    /// These two are as in ReplyQueue, for the next reply.
    QString systemPrompt() const { return replies_.systemPromptOf(*chat_); }
    bool getsExcerpts() const { return replies_.getsExcerpts(*chat_, messages_.messages()); }
    /// A path.
    QString model() const { return chat_->model; }
    MessageList* messages() { return &messages_; }
    ChatValues* values() { return &values_; }
    MessageRemoval* removal() { return &removal_; }
    ToolChoice* tools() { return &tools_; }
    ReplyQueue& replies() { return replies_; }
    Gauges* gauges() { return replies_.gauges(); }
    const TokenCounter& counter() const { return replies_.counter(); }
    bool isReplying() const { return replies_.find(id()) != nullptr; }
    bool isAnyChatReplying() const { return !replies_.isEmpty(); }

    const ChatMessage& unsent() const { return chat_->unsent; }
    QString unsentText() const { return unsent().text(); }
    void setUnsentText(const QString& text);
    /// Those of the unsent message.
    Attachments attachments() const { return unsent().attachments(); }
    /// Of the loaded model, if it sees.
    std::optional<Eyesight> eyesight() const;
    void setAttachments(const Attachments& attachments);
    QString problem() const { return problem_; }
    void setProblem(const QString& problem);

signals:
    /// Another is in view, or this one has begun.
    void chatChanged();
    /// Only the first of those.
    void switched();
    void messagesReplaced();
    /// Or added to.
    void messagesAdded();
    /// On any branch.
    void replyChanged();
    /// It is in another project, or its own has changed.
    void projectChanged();
    void unsentTextChanged();
    void attachmentsChanged();
    void replyingChanged();
    void modelChanged();
    void problemChanged();

    /// Where the view should go.
    void endWanted();
    void branchStepped(int row);
    void messageFound(int row);

private:
    void show(std::shared_ptr<Conversation> chat);
    void showNew(Conversation chat, ProjectId project);
    void catchUpWithImports();
    void showDefaults(const QString& model);
    void followModel();
    void followProject(ProjectId changed);
    bool takesProjectsModel() const;
    void setEdit(MessageId message, const std::optional<QString>& text);
    void eraseUnsent();
    void keepValue(const QString& name);
    ChatMessage asSent(Attachment::Use use) const;
    bool requireModel();
    bool addMessages(MessageId parent, const QList<ChatMessage>& messages, const TokenRecord* start = nullptr,
                     const QString& otherModel = {});

    EngineThread& engine_;
    ModelController& models_;
    Settings& settings_;
    ChatStore& store_;
    Indexer& indexer_;
    std::shared_ptr<Conversation> chat_;
    std::shared_ptr<Conversation> temporary_;
    QSet<ChatId> grown_;                                     ///< By an import, while they were held in memory.
    QList<std::shared_ptr<Conversation>> begunWhileLoading_; ///< They take the values of the model that comes.
    ChatValues values_;
    MessageList messages_;
    ReplyQueue replies_;
    MessageRemoval removal_;
    ToolChoice tools_;
    QString projectsModel_; ///< As it was last seen, since only a change of it overrules the user.
    QString problem_;
};

} // namespace parlor::app
