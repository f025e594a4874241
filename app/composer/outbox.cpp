#include "app/composer/outbox.h"

#include "app/chat/chat.h"
#include "app/controllers/model_controller.h"
#include "app/settings/settings.h"

#include <QCoro/QCoroFuture>
#include <QPointer>

namespace parlor::app {
namespace {

/// No context is shorter unless the user has made it so.
constexpr int leastUsualContext = 2048;

/// The places of the texts that are counted together.
constexpr qsizetype systemPromptAt = 0;
constexpr qsizetype typedTextAt = 1;
constexpr qsizetype editedFilesAt = 2;
constexpr qsizetype firstFileAt = 3;

} // namespace

Draft::Draft(Chat& chat, ModelController& models, Settings& settings)
    : chat_(chat), models_(models), settings_(settings) {
    connect(&files_, &DraftFiles::edited, this, &Draft::holdBack);
    connect(&files_, &DraftFiles::countWanted, this, [this] {
        recount();
        sendIfReady();
    });
    connect(&chat, &Chat::draftChanged, this, &Draft::holdBack);
    connect(&chat, &Chat::chatChanged, this, [this] {
        holdBack();
        files_.attachFinished();
    });
    connect(&models, &ModelController::modelChanged, this, [this] {
        awaitsContext_ = false;
        dropWarning();
        recount();
    });
    connect(&models, &ModelController::loadingChanged, this, &Draft::sendIfReady);
    connect(this, &Draft::warningChanged, this, &Draft::findWays);
    connect(models.speeds(), &Speeds::changed, this, &Draft::findWays);
    recount();
}

void Draft::send() {
    if (!files_.isReading() && chat_.attachments().isEmpty() && chat_.draft().trimmed().isEmpty())
        return;
    if (edit_)
        holdBack();
    sendWanted_ = true;
    sendIfReady();
    emit waitingChanged();
}

void Draft::sendEdit(int row, const QString& text) {
    holdBack();
    edit_ = chat_.messages()->messages().value(row);
    edit_->text = text;
    sendWanted_ = true;
    if (edit_->fromUser)
        sendIfReady();
    else
        sendAs(Attachment::Use::Whole);
    emit waitingChanged();
}

void Draft::sendBy(int way) {
    if (!oversize_ || !ways().value(way).toMap()["possible"].toBool())
        return;
    if (way != Oversize::LargerContext) {
        sendAs(way == Oversize::Parts ? Attachment::Use::Parts : Attachment::Use::Passages);
        return;
    }
    // The message is counted again once the engine has answered, since the memory may not allow it.
    settings_.context()->set(oversize_->largerContext());
    sendWanted_ = awaitsContext_ = true;
    dropWarning();
    emit waitingChanged();
}

void Draft::sendAs(Attachment::Use use) {
    const ChatMessage message = outgoing();
    holdBack();
    if (message.id == 0)
        chat_.send(use);
    else
        chat_.edit(message, message.text, use);
}

QString Draft::warning() const {
    return oversize_ ? oversize_->warning(*models_.speeds()) : QString();
}

ChatMessage Draft::outgoing() const {
    return edit_.value_or(ChatMessage{.text = chat_.draft(), .attachments = chat_.attachments()});
}

void Draft::sendIfReady() {
    if (!sendWanted_ || files_.isReading())
        return;
    const bool hasContext = chat_.isModelReady();
    const int context = hasContext ? models_.capacity() : expectedContext();
    // No token is shorter than a byte, so most messages need no counting.
    const ChatMessage message = outgoing();
    const QString text = systemPromptIn(settings_.chatValues()) + message.text;
    const bool surelyFits = message.attachments.isEmpty() && text.toUtf8().size() <= Room{context}.left();
    // The chat then says that it needs one.
    const bool lacksModel = !models_.isLoaded() && !models_.isLoading() && chat_.awaitedModel().isEmpty();
    if (surelyFits || lacksModel) {
        sendAs(Attachment::Use::Whole);
    } else if (hasContext) {
        recount();
    } else if (models_.isLoading()) {
        return;
    } else if (std::exchange(loadTried_, true)) {
        holdBack();
    } else {
        models_.openAgain(chat_.model());
    }
}

/// Of a model that has yet to load.
int Draft::expectedContext() const {
    const int chosen = settings_.contextFor(models_.isLoading() ? models_.nextPath() : chat_.model());
    return chosen > 0 ? chosen : leastUsualContext;
}

void Draft::recount() {
    countIsStale_ = true;
    if (!counting_)
        count();
}

QCoro::Task<> Draft::count() {
    const QPointer self(this);
    counting_ = true;
    while (std::exchange(countIsStale_, false) && (sendWanted_ || !chat_.attachments().isEmpty())) {
        Attachments attachments = chat_.attachments();
        const ChatMessage message = outgoing();
        QStringList texts{systemPromptIn(settings_.chatValues()), message.text,
                          edit_ ? promptText(edit_->attachments, {}) : QString()};
        for (const Attachment& attachment : std::as_const(attachments))
            texts << attachment.promptText();
        const QFuture<TokenCounts> future = chat_.counter().count(texts);
        const TokenCounts counts = co_await future;
        if (!self)
            co_return;
        countIsStale_ |= attachments != chat_.attachments();
        if (countIsStale_)
            continue;

        for (qsizetype i = 0; i < attachments.size(); ++i) {
            attachments[i].tokens = counts.tokens[firstFileAt + i];
            attachments[i].tokensEstimated = counts.estimated;
        }
        chat_.setAttachments(attachments);
        if (sendWanted_ && !awaitsContext_ && !files_.isReading() && !models_.isLoading() &&
            chat_.awaitedModel().isEmpty())
            sendOrWarn({.documentTokens = edit_ ? counts.tokens[editedFilesAt]
                                                : std::reduce(counts.tokens.begin() + firstFileAt, counts.tokens.end()),
                        .textTokens = counts.tokens[typedTextAt],
                        .systemTokens = counts.tokens[systemPromptAt],
                        .earlierTokens = chat_.id() == 0 ? 0 : chat_.gauges()->usedTokens(),
                        .context = models_.capacity(),
                        .longestContext = static_cast<int>(settings_.context()->maximum()),
                        .hasQuestion = !message.text.trimmed().isEmpty()});
    }
    counting_ = false;
}

void Draft::sendOrWarn(const Oversize& size) {
    if (size.fits()) {
        sendAs(Attachment::Use::Whole);
        return;
    }
    const auto edit = edit_;
    holdBack();
    edit_ = edit;
    oversize_ = size;
    oversize_->largerCost = models_.costOf(size.largerContext());
    emit warningChanged();
}

void Draft::holdBack() {
    if (std::exchange(sendWanted_, false))
        emit waitingChanged();
    loadTried_ = awaitsContext_ = false;
    edit_.reset();
    dropWarning();
}

void Draft::findWays() {
    const QVariantList ways = oversize_ ? oversize_->ways(*models_.speeds()) : QVariantList();
    if (std::exchange(ways_, ways) != ways)
        emit waysChanged();
}

void Draft::dropWarning() {
    if (std::exchange(oversize_, std::nullopt))
        emit warningChanged();
}

} // namespace parlor::app
