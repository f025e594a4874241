#include "app/chat/chat.h"

#include "app/controllers/model_controller.h"
#include "app/inference/engine_thread.h"
#include "app/replies/prompt.h"
#include "app/search/indexer.h"
#include "app/settings/settings.h"
#include "app/store/chat_store.h"

#include <QFileInfo>

namespace parlor::app {
namespace {

ChatMessage awaitedReply() {
    return {.state = ReplyState::Waiting};
}

/// Gives a new use to those that would be read whole.
Attachments usedAs(Attachments attachments, Attachment::Use use) {
    for (Attachment& attachment : attachments)
        if (attachment.use == Attachment::Use::Whole && !attachment.isPicture())
            attachment.use = use;
    return attachments;
}

/// Whether the user has taken back half of a text or more, and not just corrected it.
bool isWithdrawn(const QString& before, const QString& after) {
    const qsizetype start = std::ranges::mismatch(before, after).in1 - before.begin();
    const qsizetype end =
        std::mismatch(before.rbegin(), before.rend() - start, after.rbegin(), after.rend() - start).first -
        before.rbegin();
    return !before.isEmpty() && start + end <= before.size() / 2;
}

bool keepsAllOf(const Attachments& before, const Attachments& after) {
    return std::ranges::all_of(before, [&](const Attachment& old) {
        return std::ranges::any_of(after, [&](const Attachment& kept) {
            return kept.name == old.name && kept.pages == old.pages && kept.text == old.text &&
                   kept.picture == old.picture;
        });
    });
}

} // namespace

Chat::Chat(EngineThread& engine, ModelController& models, Settings& settings, ChatStore& store, Indexer& indexer,
           ToolServers& servers)
    : engine_(engine), models_(models), settings_(settings), store_(store), indexer_(indexer),
      replies_(engine, models, settings, store, indexer, servers), removal_(*this, store),
      tools_(*this, store, models) {
    connect(&store.projects(), &ProjectStore::changed, this, &Chat::followProject);
    connect(&replies_, &ReplyQueue::replyChanged, &messages_, &MessageList::update);
    connect(&replies_, &ReplyQueue::replyChanged, this, &Chat::replyChanged);
    connect(&replies_, &ReplyQueue::modelTaken, this, &Chat::modelChanged);
    connect(&store, &ChatStore::grown, this, [this](ChatId chat) {
        if (chat == id() || replies_.find(chat))
            grown_ << chat;
        catchUpWithImports();
    });
    connect(&replies_, &ReplyQueue::changed, this, &Chat::catchUpWithImports);
    connect(&store, &ChatStore::unsentBrought, this, [this] {
        if (id() != 0)
            return;
        chat_->unsent = store_.loadNew().unsent;
        emit unsentTextChanged();
        emit attachmentsChanged();
    });
    connect(this, &Chat::switched, &models, &ModelController::dismissMessages);
    connect(&replies_, &ReplyQueue::changed, this, &Chat::replyingChanged);
    connect(&replies_, &ReplyQueue::instalmentAdded, this, [this] { messages_.show(*chat_); });
    connect(&store.database(), &ChatDatabase::failed, this, &Chat::setProblem);
    connect(&values_, &ChatValues::edited, this, &Chat::keepValue);
    connect(&models, &ModelController::chosen, this, &Chat::useLoadedModel);
    connect(&models, &ModelController::modelChanged, this, &Chat::followModel);
    connect(&models, &ModelController::loadingChanged, this, [this] {
        if (models_.isLoading())
            setProblem({});
        else
            begunWhileLoading_.clear();
        if (isNew())
            showDefaults(models_.nextPath());
    });
    startNew();
}

void Chat::startIn(ProjectId project) {
    showNew(store_.loadNew(), project);
}

void Chat::showTemporary() {
    if (hasTemporary()) {
        open(temporaryChat);
        return;
    }
    Conversation chat;
    chat.id = temporaryChat;
    // What was begun in a new chat was meant for this one, and leaves the disk.
    if (id() == 0) {
        chat.unsent = unsent();
        chat.tools = chat_->tools;
        setUnsentText({});
        setAttachments({});
    }
    showNew(std::move(chat), project());
}

void Chat::showNew(Conversation chat, ProjectId project) {
    chat.project = project;
    chat.model = store_.projects().find(project).model;
    show(std::make_shared<Conversation>(std::move(chat)));
    showDefaults(models_.nextPath());
    if (replies_.isEmpty())
        gauges()->showResult({});
}

void Chat::moveToProject(const QList<ChatId>& chats, ProjectId project) {
    for (const ChatId chat : chats)
        if (const auto held = chat == id() ? chat_ : replies_.find(chat))
            held->project = store_.projects().find(project).id;
    store_.setProject(chats, project);
    emit projectChanged();
}

void Chat::catchUpWithImports() {
    if (isReplying() || !grown_.remove(id()))
        return;
    chat_->takeMessagesOf(store_.load(id()).value_or(*chat_));
    messages_.show({});
    messages_.show(*chat_);
    emit messagesAdded();
}

void Chat::followProject(ProjectId changed) {
    if (changed != project())
        return;
    const Project now = store_.projects().find(changed);
    chat_->project = now.id;
    if (std::exchange(projectsModel_, now.model) != now.model && isNew()) {
        chat_->model = now.model;
        showDefaults(models_.nextPath());
        emit modelChanged();
    }
    emit projectChanged();
}

bool Chat::takesProjectsModel() const {
    return isNew() && !chat_->model.isEmpty() && chat_->model == projectsModel_;
}

void Chat::open(ChatId chat, MessageId message) {
    if (chat != id()) {
        std::shared_ptr<Conversation> opened = find(chat);
        if (!opened)
            return;
        show(std::move(opened));
        values_.show(chat_->values);
    }
    if (!chat_->contains(message))
        return;
    // Only looking at a branch does not make it the one that the chat opens on.
    if (messages_.rowOf(message) < 0) {
        chat_->leaf = chat_->newestLeafUnder(message);
        messages_.show(*chat_);
    }
    emit messageFound(messages_.rowOf(message));
}

std::shared_ptr<Conversation> Chat::find(ChatId chat) const {
    if (chat == id())
        return chat_;
    if (isTemporaryChat(chat))
        return temporary_;
    if (auto answered = replies_.find(chat))
        return answered;
    auto stored = store_.load(chat);
    return stored ? std::make_shared<Conversation>(std::move(*stored)) : nullptr;
}

void Chat::show(std::shared_ptr<Conversation> chat) {
    chat_ = std::move(chat);
    if (isTemporary())
        temporary_ = chat_;
    else if (temporary_ && !temporary_->hasBegun() && temporary_->unsent.isBlank())
        temporary_.reset();
    // It may have been deleted while the chat was being answered out of sight.
    const Project own = store_.projects().find(project());
    chat_->project = own.id;
    projectsModel_ = own.model;
    engine_.showChat(id());
    messages_.show(*chat_);
    setProblem({});
    emit projectChanged();
    emit switched();
    emit chatChanged();
    emit unsentTextChanged();
    emit attachmentsChanged();
    emit replyingChanged();
    emit modelChanged();
    emit endWanted();
}

void Chat::showDefaults(const QString& model) {
    values_.show(settings_.defaultsFor(takesProjectsModel() ? chat_->model : model));
    chat_->values = values_.toJson();
}

void Chat::followModel() {
    values_.setRecommended(models_.recommended());
    for (const auto& chat : std::as_const(begunWhileLoading_)) {
        chat->values = settings_.defaultsFor(models_.path());
        store_.save(*chat);
    }
    if (isNew() || begunWhileLoading_.contains(chat_))
        showDefaults(models_.path());
    emit modelChanged();
}

void Chat::keepValue(const QString& name) {
    chat_->values = values_.toJson();
    store_.save(*chat_);
    const QString nextModel = models_.isLoading() ? QString() : models_.path();
    if (!isTemporary())
        settings_.keepAsDefault((isNew() && !takesProjectsModel()) || chat_->model.isEmpty() ? nextModel : chat_->model,
                                name, chat_->values.value(name));
    if (name != systemPromptName)
        replies_.applySampling();
}

void Chat::send(Attachment::Use use) {
    if (unsent().isBlank() || !requireModel())
        return;
    const ChatMessage message = asSent(use);
    const Attachments files = attachments();
    const bool begins = isNew();
    const ChatId idOfUnsent = id();
    if (begins) {
        chat_->title = titleFrom(message);
        chat_->renewTemplateTime();
        if (!takesProjectsModel())
            chat_->model = models_.isLoading() ? QString() : models_.path();
    }
    if (!addMessages(chat_->leaf, {message, awaitedReply()}))
        return;

    engine_.keepUnsent(id());
    chat_->unsent.parts.clear();
    store_.saveUnsentText(idOfUnsent, {});
    emit unsentTextChanged();
    if (!files.isEmpty()) {
        store_.saveUnsentFiles(idOfUnsent, unsent());
        emit attachmentsChanged();
    }
    // The pages that were not chosen are dropped now.
    if (!std::ranges::equal(message.attachments(), files, {}, &Attachment::text, &Attachment::text))
        store_.eraseOldAttachments();
    if (begins && chat_->model.isEmpty() && models_.isLoading())
        begunWhileLoading_ << chat_;
    if (begins)
        emit chatChanged();
}

/// The unsent message, with only the chosen pages of its files.
ChatMessage Chat::asSent(Attachment::Use use) const {
    Attachments files = usedAs(attachments(), use);
    for (Attachment& file : files)
        file = file.chosenPart();
    ChatMessage message = unsent();
    message.setAttachments(files);
    if (message.text().trimmed().isEmpty())
        message.setText({});
    return message;
}

ReadAheadRequest Chat::readAheadRequest() {
    chat_->renewTemplateTime();
    const QList<ChatMessage> branch = chat_->branch(chat_->leaf) << asSent(Attachment::Use::Whole) << awaitedReply();
    Prompt prompt = promptFor(branch, systemPrompt(), models_.sees());
    prompt.messages.pop_back();
    return {id(), std::move(prompt.messages), replies_.chatOptionsFor(*chat_)};
}

void Chat::stop() {
    replies_.stop(id());
}

void Chat::abandon(ChatId chat) {
    while (replies_.find(chat))
        replies_.stop(chat);
    engine_.forgetChat(chat);
    indexer_.forgetChat(chat);
    if (isTemporaryChat(chat)) {
        temporary_.reset();
        store_.forgetTemporaryTokens();
    }
    if (chat == id())
        startNew();
    else if (isTemporaryChat(chat))
        emit chatChanged();
}

void Chat::continueReply() {
    const ChatMessage last = messages_.messages().value(messages_.rowCount() - 1);
    if (last.isUnfinished() && requireModel())
        replies_.add(chat_, last.id);
    else if (last.hasNextInstalment() && !last.isPending() && requireModel())
        replies_.addNextInstalment(chat_, last.id);
    else if (last.isFromUser() && requireModel())
        addMessages(last.id, {awaitedReply()});
    else
        return;
    emit messagesAdded();
    emit endWanted();
}

void Chat::searchForgottenDocuments() {
    for (const ChatMessage& shown : messages_.messages().mid(0, messages_.firstRemembered())) {
        ChatMessage& message = chat_->at(shown.id);
        message.setAttachments(usedAs(shown.attachments(), Attachment::Use::Passages));
        if (message.parts == shown.parts)
            continue;
        store_.save(id(), message);
        messages_.update(message);
    }
}

bool Chat::edit(int row, const QString& text, Attachment::Use use) {
    return edit(messages_.messages().value(row), text, use);
}

bool Chat::edit(const ChatMessage& old, const QString& text, Attachment::Use use) {
    if (old.id == 0 || (text.trimmed().isEmpty() && old.attachments().isEmpty()))
        return false;
    ChatMessage version{
        .role = old.role, .parts = old.parts, .details = {.thinkingSeconds = old.details.thinkingSeconds}};
    version.setText(text);
    version.setAttachments(usedAs(old.attachments(), use));
    const bool isTaken = old.isFromUser() ? requireModel() && addMessages(old.parent, {version, awaitedReply()})
                                          : addMessages(old.parent, {version});
    if (isTaken)
        setEdit(old.id, std::nullopt);
    return isTaken;
}

void Chat::keepEdit(int row, const QString& text) {
    setEdit(messages_.messages().value(row).id, text);
}

void Chat::dropEdit(int row) {
    setEdit(messages_.messages().value(row).id, std::nullopt);
    store_.eraseOldTexts();
}

void Chat::setEdit(MessageId message, const std::optional<QString>& text) {
    if (!chat_->contains(message) || std::exchange(chat_->at(message).edit, text) == text)
        return;
    store_.saveEdit(id(), chat_->at(message));
    messages_.update(chat_->at(message));
}

void Chat::regenerate(int row, const QString& otherModel) {
    const ChatMessage old = messages_.messages().value(row);
    if (old.id != 0 && !old.isFromUser() && (!otherModel.isEmpty() || requireModel()))
        addMessages(old.parent, {awaitedReply()}, nullptr, otherModel);
}

void Chat::branchFrom(int row, int token, int choice) {
    const auto record = tokensOf(row);
    if (!record || record->model != chat_->model)
        return;
    RatedToken turn = record->tokens.value(token);
    const QList<TokenChoice> choices = turn.choices();
    if (choice < 0 || choice >= choices.size())
        return;
    turn.chosen = choices[choice];
    const TokenRecord start{
        .model = record->model, .thinking = record->thinking, .tokens = record->tokens.first(token) << turn};
    ChatMessage reply = awaitedReply();
    reply.details.tokens = token + 1;
    reply.parts = messages_.messages()[row].settledParts();
    // The reply that it stands in for may still be under way, and would keep it waiting out of sight.
    if (messages_.messages()[row].isPending())
        stop();
    addMessages(messages_.messages()[row].parent, {reply}, &start);
}

std::shared_ptr<const TokenRecord> Chat::tokensOf(int row) const {
    return replies_.tokensOf(messages_.messages().value(row).id);
}

void Chat::stepBranch(int row, int step) {
    const ChatMessage shown = messages_.messages().value(row);
    const QList<MessageId> siblings = chat_->childrenOf(shown.parent);
    const MessageId sibling = siblings.value(siblings.indexOf(shown.id) + step);
    if (shown.id == 0 || sibling == 0)
        return;
    chat_->leaf = chat_->newestLeafUnder(sibling);
    store_.save(*chat_);
    messages_.show(*chat_);
    emit branchStepped(row);
}

QVariantList Chat::versionsOf(int row) const {
    QVariantList versions;
    for (const MessageId each : chat_->childrenOf(messages_.messages().value(row, {.parent = -1}).parent)) {
        const ChatMessage& version = chat_->at(each);
        versions << QVariantMap{{"text", version.text()},         {"thinking", version.thinking()},
                                {"model", version.details.model}, {"stats", figuresOf(version)},
                                {"note", noteOn(version)},        {"pending", version.isPending()}};
    }
    return versions;
}

void Chat::showMessagesOf(const Conversation& changed) {
    chat_->takeMessagesOf(changed);
    messages_.show(*chat_);
    engine_.eraseMessages(readAheadRequest());
    indexer_.forgetChat(id());
    emit messagesReplaced();
}

bool Chat::canGetModel() const {
    return models_.isLoaded() || models_.isLoading() || !chat_->model.isEmpty();
}

bool Chat::requireModel() {
    setProblem(canGetModel() ? QString() : tr("Download or open a model first. Your message will wait here."));
    return canGetModel();
}

bool Chat::addMessages(MessageId parent, const QList<ChatMessage>& messages, const TokenRecord* start,
                       const QString& otherModel) {
    const bool begins = isNew();
    if (!store_.append(*chat_, parent, messages))
        return false;
    if (begins)
        engine_.showChat(id());
    if (start != nullptr)
        store_.saveTokens(chat_->leaf, start->toBytes());
    messages_.show(*chat_);
    if (messages.last().isPending())
        replies_.add(chat_, chat_->leaf, otherModel);
    emit messagesAdded();
    emit endWanted();
    return true;
}

QString Chat::awaitedModel() const {
    return chat_->model == models_.path() ? QString() : QFileInfo(chat_->model).fileName();
}

bool Chat::isModelReady() const {
    return models_.isLoaded() && !models_.isLoading() && awaitedModel().isEmpty();
}

void Chat::useLoadedModel() {
    if (isNew() && !takesProjectsModel())
        return;
    chat_->model = isNew() ? QString() : models_.path();
    if (isNew())
        showDefaults(models_.path());
    store_.save(*chat_);
    emit modelChanged();
}

void Chat::chooseModel(const QString& path) {
    if (path == models_.path())
        useLoadedModel();
    else
        models_.open(path);
}

void Chat::setUnsentText(const QString& text) {
    const QString before = unsentText();
    if (before == text)
        return;
    chat_->unsent.setText(text);
    store_.saveUnsentText(id(), text);
    if (isWithdrawn(before, text))
        eraseUnsent();
    emit unsentTextChanged();
}

std::optional<Eyesight> Chat::eyesight() const {
    return models_.sees() ? models_.info()->eyesight : std::nullopt;
}

void Chat::setAttachments(const Attachments& attachments) {
    const Attachments before = unsent().attachments();
    if (before == attachments)
        return;
    chat_->unsent.setAttachments(attachments);
    store_.saveUnsentFiles(id(), unsent());
    if (!keepsAllOf(before, attachments)) {
        store_.eraseOldAttachments();
        eraseUnsent();
    }
    emit attachmentsChanged();
}

void Chat::eraseUnsent() {
    store_.eraseOldTexts();
    engine_.eraseUnsent(readAheadRequest());
}

void Chat::setProblem(const QString& problem) {
    if (std::exchange(problem_, problem) != problem)
        emit problemChanged();
}

} // namespace parlor::app
