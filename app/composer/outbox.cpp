#include "app/composer/outbox.h"

#include "app/chat/chat.h"
#include "app/controllers/model_controller.h"
#include "app/settings/settings.h"

#include <QCoro/QCoroFuture>

namespace parlor::app {

Outbox::Outbox(Chat& chat, ModelController& models, Settings& settings)
    : chat_(chat), models_(models), settings_(settings) {
    connect(&files_, &UnsentFiles::edited, this, &Outbox::holdBack);
    connect(&chat, &Chat::unsentTextChanged, this, &Outbox::holdBack);
    connect(&chat, &Chat::chatChanged, this, &Outbox::holdBack);
    connect(&chat, &Chat::messagesReplaced, this, &Outbox::holdBack);
    connect(&models, &ModelController::modelChanged, this, [this] {
        if (oversize() != nullptr)
            holdBack();
    });
    connect(this, &Outbox::changed, this, &Outbox::waysChanged);
    connect(models.speeds(), &Speeds::changed, this, &Outbox::waysChanged);
}

Outbox::~Outbox() {
    if (attempt_)
        attempt_->stop.request_stop();
}

/// Send, from top to bottom. Most messages pass through it without waiting. holdBack() and the destructor request the
/// stop, so it is checked after each wait, before any member is touched.
QCoro::Task<> Outbox::deliver(std::optional<ChatMessage> edit, int largerContext, std::stop_token stop) {
    // Wait for the files.
    while (files_.isReading()) {
        const QFuture<void> progress = QtFuture::connect(&files_, &UnsentFiles::readingChanged);
        co_await progress;
        if (stop.stop_requested())
            co_return;
    }
    const ChatMessage message = edit.value_or(chat_.unsent());

    // Take the larger context that the user chose. The engine may refuse it, so the message is still measured.
    if (largerContext > 0) {
        const QFuture<void> answer = QtFuture::connect(&models_, &ModelController::modelChanged);
        settings_.context()->set(largerContext);
        co_await answer;
        if (stop.stop_requested())
            co_return;
    }

    while (chat_.canGetModel() && !surelyFits(message)) {
        // Load the chat's model, for its tokenizer and its context. A failure is shown as the model's problem.
        co_await chat_.loadModel(stop);
        if (stop.stop_requested())
            co_return;
        if (!chat_.model().isEmpty() && chat_.model() != models_.path()) {
            holdBack();
            co_return;
        }

        // The composer says why.
        if (!edit && !files_.blindness().isEmpty()) {
            holdBack();
            co_return;
        }

        // Measure the message, and do it again if the model has changed meanwhile.
        const QString model = models_.path();
        const MessageTokens tokens = co_await countTokens(&chat_, message);
        if (stop.stop_requested())
            co_return;
        if (!chat_.isModelReady() || models_.path() != model)
            continue;
        if (!edit)
            chat_.setAttachments(tokens.files);

        // If it does not fit, leave the choice to the user.
        const Oversize size = sizeOf(message, tokens);
        if (size.fits())
            break;
        attempt_ = Attempt{.edit = edit, .oversize = size};
        emit changed();
        co_return;
    }

    queue(Attachment::Use::Whole);
}

void Outbox::send() {
    // Starting again would drop the way that the user chose, and count the tokens twice.
    if (attempt_ && isWaiting() && !attempt_->edit)
        return;
    if (files_.isReading() || !chat_.unsent().isBlank())
        start(std::nullopt);
}

void Outbox::sendEdit(int row, const QString& text) {
    ChatMessage edit = chat_.messages()->messages().value(row);
    edit.setText(text);
    if (edit.isFromUser()) {
        start(std::move(edit));
        return;
    }
    // The model reads an edited reply only with a later message.
    holdBack();
    chat_.edit(edit, text, Attachment::Use::Whole);
}

void Outbox::sendBy(int way) {
    const Attempt attempt = attempt_.value_or(Attempt());
    if (!attempt.oversize || !ways().value(way).toMap().value("possible").toBool())
        return;
    if (way == Oversize::LargerContext)
        start(attempt.edit, attempt.oversize->largerContext());
    else
        queue(way == Oversize::Instalments ? Attachment::Use::Instalments : Attachment::Use::Passages);
}

void Outbox::sendAnyway() {
    queue(Attachment::Use::Whole);
}

void Outbox::holdBack() {
    if (!attempt_)
        return;
    attempt_->stop.request_stop();
    attempt_.reset();
    emit changed();
}

void Outbox::start(std::optional<ChatMessage> edit, int largerContext) {
    holdBack();
    const std::stop_token stop = attempt_.emplace(Attempt{edit}).stop.get_token();
    deliver(std::move(edit), largerContext, stop);
    emit changed();
}

/// No token is shorter than a byte, so most messages need neither a count nor a loaded model.
bool Outbox::surelyFits(const ChatMessage& message) const {
    constexpr int leastUsualContext = 2048;
    const int chosen = settings_.contextFor(models_.isLoading() ? models_.nextPath() : chat_.model());
    const int context = chat_.isModelReady() ? models_.capacity() : chosen > 0 ? chosen : leastUsualContext;
    const QString text = chat_.systemPrompt() + message.text();
    return message.attachments().isEmpty() && text.toUtf8().size() <= Room{context}.left();
}

Oversize Outbox::sizeOf(const ChatMessage& message, const MessageTokens& tokens) const {
    Oversize size{.documentTokens = tokens.ofDocuments(),
                  .textTokens = tokens.text + tokens.ofPictures(),
                  .systemTokens = tokens.systemPrompt,
                  .earlierTokens = chat_.isNew() ? 0 : chat_.gauges()->usedTokens(),
                  .context = models_.capacity(),
                  .longestContext = static_cast<int>(settings_.context()->maximum()),
                  .hasQuestion = !message.text().trimmed().isEmpty()};
    size.largerCost = models_.costOf(size.largerContext());
    return size;
}

void Outbox::queue(Attachment::Use use) {
    const std::optional<ChatMessage> edit = attempt_ ? attempt_->edit : std::nullopt;
    holdBack();
    if (edit)
        chat_.edit(*edit, edit->text(), use);
    else
        chat_.send(use);
}

QString Outbox::warning() const {
    return oversize() != nullptr ? oversize()->warning(*models_.speeds()) : QString();
}

QVariantList Outbox::ways() const {
    return oversize() != nullptr ? oversize()->ways(*models_.speeds()) : QVariantList();
}

} // namespace parlor::app
