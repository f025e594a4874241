#include "app/composer/forecast.h"

#include "app/chat/chat.h"
#include "app/composer/message_tokens.h"
#include "app/controllers/model_controller.h"
#include "app/inference/engine_thread.h"
#include "app/replies/prompt.h"
#include "app/settings/settings.h"

#include <QPointer>

namespace parlor::app {

Forecast::Forecast(Chat& chat, EngineThread& engine, ModelController& models, Settings& settings)
    : chat_(chat), engine_(engine), models_(models) {
    pause_.setSingleShot(true);
    pause_.setInterval(150);
    connect(&pause_, &QTimer::timeout, this, &Forecast::update);
    for (const auto opening : {&Chat::chatChanged, &Chat::messagesReplaced})
        connect(&chat, opening, this, [this] {
            clear();
            isJustOpened_ = !chat_.isNew() && !chat_.isReplying();
        });
    for (const auto change : {&Chat::unsentTextChanged, &Chat::attachmentsChanged, &Chat::replyingChanged,
                              &Chat::modelChanged, &Chat::projectChanged, &Chat::messagesReplaced})
        connect(&chat, change, this, &Forecast::updateSoon);
    // Reading ahead on a branch that is only being looked at would cost the cache of the one that was left.
    for (const auto turn : {&Chat::branchStepped, &Chat::messageFound})
        connect(&chat, turn, this, [this] { isBrowsing_ = true; });
    for (const auto edit : {&Chat::unsentTextChanged, &Chat::attachmentsChanged})
        connect(&chat, edit, this, [this] { isBrowsing_ = false; });
    connect(chat.messages(), &MessageList::rowsInserted, this, &Forecast::updateSoon);
    connect(chat.messages(), &MessageList::modelReset, this, &Forecast::updateSoon);
    connect(chat.messages(), &MessageList::memoryChanged, this, &Forecast::updateSoon);
    connect(&models, &ModelController::loadingChanged, this, &Forecast::updateSoon);
    connect(chat.values(), &ChatValues::systemPromptChanged, this, &Forecast::updateSoon);
    connect(chat.tools(), &ToolChoice::changed, this, &Forecast::updateSoon);
    connect(&settings, &Settings::thinkingChanged, this, &Forecast::updateSoon);
    connect(&engine, &EngineThread::outlookChanged, this, [this](Outlook outlook) {
        if (!handedOver_ || outlook.chatId != chat_.id())
            return;
        seconds_ = outlook.seconds;
        emit changed();
    });
    updateSoon();
}

QString Forecast::text() const {
    if (tokens_ == 0)
        return {};
    const QString tokens = estimated_     ? tr("About %L1 tokens").arg(tokens_)
                           : tokens_ == 1 ? tr("1 token")
                                          : tr("%L1 tokens").arg(tokens_);
    if (!fits_)
        return tr("%1 · more than the context holds").arg(tokens);
    return seconds_ > 0 ? tr("%1 · %2 to the first word").arg(tokens, describeWait(seconds_)) : tokens;
}

bool Forecast::hasMessage() const {
    return !chat_.unsent().isBlank();
}

void Forecast::updateSoon() {
    if (!hasMessage())
        clear();
    if ((hasMessage() || isJustOpened_) && !pause_.isActive())
        pause_.start();
}

void Forecast::clear() {
    if (std::exchange(handedOver_, false))
        engine_.readAhead({});
    seconds_ = 0;
    if (std::exchange(tokens_, 0) != 0)
        emit changed();
}

void Forecast::readOpenedChat() {
    if (!chat_.isModelReady() || !std::exchange(isJustOpened_, false) || hasMessage() || isBrowsing_ ||
        chat_.isReplying() || !chat_.tools()->areKnown())
        return;
    ReadAheadRequest request = chat_.readAheadRequest();
    request.isChatAlone = true;
    engine_.readAhead(std::move(request));
}

QCoro::Task<> Forecast::update() {
    const QPointer self(this);
    readOpenedChat();
    if (!hasMessage())
        co_return;
    if (std::exchange(counting_, true)) {
        pause_.start();
        co_return;
    }
    const ChatId id = chat_.id();
    ChatMessage words = chat_.unsent();
    words.setAttachments({});
    const MessageTokens counts = co_await countTokens(&chat_, words);
    if (!self)
        co_return;
    counting_ = false;
    const Attachments attachments = chat_.attachments();
    // UnsentFiles counts the files, and then says that they have changed.
    if (id != chat_.id() || !hasMessage() || std::ranges::count(attachments, 0, &Attachment::tokens) > 0)
        co_return;

    tokens_ = counts.text;
    for (const Attachment& attachment : attachments)
        tokens_ += attachment.tokens;
    estimated_ = counts.estimated;
    const bool hasModel = chat_.isModelReady();
    const Room room{models_.capacity(), counts.systemPrompt + tokens_};
    fits_ = !hasModel || room.left() >= 0;
    if (hasModel && fits_ && !chat_.isReplying()) {
        // Passages come before their question, and are not known until it is sent.
        const bool getsPassages = chat_.getsExcerpts();
        ReadAheadRequest request = chat_.readAheadRequest();
        // Without its tools, the prompt would differ from the cache near its start.
        request.mayBeRead = chat_.tools()->prepare() && !getsPassages && !isBrowsing_;
        request.addedTokens = getsPassages ? room.forPassages() : 0;
        handedOver_ = true;
        engine_.readAhead(std::move(request));
    } else {
        if (std::exchange(handedOver_, false))
            engine_.readAhead({});
        seconds_ = 0;
    }
    emit changed();
}

QString describeWait(double seconds) {
    if (seconds < 1)
        return Forecast::tr("under a second");
    if (seconds < 90)
        return Forecast::tr("about %L1 s").arg(qRound(seconds));
    return seconds < 90 * 60 ? Forecast::tr("about %L1 min").arg(qRound(seconds / 60))
                             : Forecast::tr("about %L1 h").arg(seconds / 3600, 0, 'f', 1);
}

} // namespace parlor::app
