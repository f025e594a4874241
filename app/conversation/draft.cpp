#include "app/conversation/draft.h"

#include "app/content/attachments/reader.h"
#include "app/conversation/chat.h"
#include "app/inference/model_controller.h"
#include "app/settings/settings.h"

#include <QClipboard>
#include <QCoro/QCoroFuture>
#include <QGuiApplication>
#include <QMimeData>
#include <QPointer>

namespace parlor::app {
namespace {

/// No context is shorter unless the user has made it so.
constexpr int leastUsualContext = 2048;

} // namespace

Draft::Draft(Chat& chat, ModelController& models, Settings& settings)
    : chat_(chat), models_(models), settings_(settings) {
    // Never at once, or the next file of the same drop would clear this one's refusal.
    connect(&readings_, &FileReadings::finished, this, &Draft::attachFinished, Qt::QueuedConnection);
    connect(&chat, &Chat::attachmentsChanged, this, &Draft::attachmentsChanged);
    connect(&chat, &Chat::draftChanged, this, &Draft::holdBack);
    connect(&chat, &Chat::chatChanged, this, [this] {
        holdBack();
        attachFinished();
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

QVariantList Draft::attachments() const {
    return toVariants(chat_.attachments());
}

QStringList Draft::reading() const {
    return readings_.names(chat_.id());
}

void Draft::attach(const QUrl& location) {
    if (reading().isEmpty())
        chat_.setProblem({});
    holdBack();
    if (!location.isLocalFile()) {
        refuse(location.toDisplayString(), tr("It is not a file on this computer. Download it first."));
        return;
    }
    readings_.start(chat_.id(), location.toLocalFile());
    emit readingChanged();
}

bool Draft::paste() {
    const QMimeData* data = QGuiApplication::clipboard()->mimeData();
    if (data == nullptr)
        return false;
    if (const QList<QUrl> files = data->urls(); !files.isEmpty() && std::ranges::all_of(files, &QUrl::isLocalFile)) {
        for (const QUrl& file : files)
            attach(file);
        return true;
    }
    // A spreadsheet offers its cells as a picture too.
    if (!data->hasImage() || !data->text().isEmpty())
        return false;
    chat_.setProblem({});
    refuse(tr("What you pasted"), pictureRefusal());
    return true;
}

void Draft::attachFinished() {
    Attachments attachments = chat_.attachments();
    for (const FileReadings::Outcome& outcome : readings_.takeFinished(chat_.id())) {
        const auto isSame = [&](const Attachment& other) {
            return other.name == outcome.attachment.name && other.text == outcome.attachment.text;
        };
        if (!outcome.refusal.isEmpty())
            refuse(outcome.name, outcome.refusal);
        else if (std::ranges::none_of(attachments, isSame))
            attachments << outcome.attachment;
    }
    chat_.setAttachments(attachments);
    emit readingChanged();
    recount();
    sendIfReady();
}

void Draft::refuse(const QString& name, const QString& reason) {
    holdBack();
    const QString problem = tr("%1 was not attached. %2").arg(name, reason);
    chat_.setProblem(chat_.problem().isEmpty() ? problem : chat_.problem() + u'\n' + problem);
}

void Draft::cancelReading(int index) {
    if (!readings_.cancel(chat_.id(), index))
        return;
    holdBack();
    attachFinished();
}

void Draft::remove(int index) {
    Attachments attachments = chat_.attachments();
    if (index < 0 || index >= attachments.size())
        return;
    attachments.removeAt(index);
    holdBack();
    chat_.setAttachments(attachments);
}

QString Draft::choosePages(int index, const QString& choice) {
    Attachments attachments = chat_.attachments();
    if (index < 0 || index >= attachments.size())
        return {};
    Attachment& attachment = attachments[index];
    const auto pages = parsePages(choice, attachment.pageCount);
    if (!pages)
        return tr("Give pages from 1 to %1, such as 1-3, 7.").arg(attachment.pageCount);
    const QString chosen = pages->size() == attachment.pageCount ? QString() : describePages(*pages);
    if (std::exchange(attachment.pages, chosen) == chosen)
        return {};
    if (attachment.chosenPart().text.trimmed().isEmpty())
        return tr("Those pages have no text.");
    attachment.tokens = 0;
    holdBack();
    chat_.setAttachments(attachments);
    recount();
    return {};
}

void Draft::send() {
    edit_.reset();
    sendWanted_ = !reading().isEmpty() || !chat_.attachments().isEmpty() || !chat_.draft().trimmed().isEmpty();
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
        sendAnyway();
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
        chat_.edit(chat_.messages()->rowOf(message.id), message.text, use);
}

ChatMessage Draft::outgoing() const {
    return edit_.value_or(ChatMessage{.text = chat_.draft(), .attachments = chat_.attachments()});
}

void Draft::sendIfReady() {
    if (!sendWanted_ || !reading().isEmpty())
        return;
    const bool hasContext = chat_.isModelReady();
    const int context =
        hasContext ? models_.capacity() : static_cast<int>(settings_.context()->chosen().value_or(leastUsualContext));
    // No token is shorter than a byte, so most messages need no counting.
    const ChatMessage message = outgoing();
    const QString text = systemPromptIn(settings_.chatValues()) + message.text;
    const bool surelyFits = message.attachments.isEmpty() && text.toUtf8().size() <= Room{context}.left();
    // The chat then says that it needs one.
    const bool lacksModel = !models_.isLoaded() && !models_.isLoading() && chat_.awaitedModel().isEmpty();
    if (surelyFits || lacksModel) {
        sendAnyway();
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
            attachments[i].tokens = counts.tokens[i + 3];
            attachments[i].tokensEstimated = counts.estimated;
        }
        chat_.setAttachments(attachments);
        if (sendWanted_ && !awaitsContext_ && reading().isEmpty() && !models_.isLoading() &&
            chat_.awaitedModel().isEmpty())
            sendOrWarn({.documentTokens =
                            edit_ ? counts.tokens[2] : std::reduce(counts.tokens.begin() + 3, counts.tokens.end()),
                        .textTokens = counts.tokens[1],
                        .systemTokens = counts.tokens[0],
                        .earlierTokens = chat_.id() == 0 ? 0 : chat_.gauges()->usedTokens(),
                        .context = models_.capacity(),
                        .longestContext = static_cast<int>(settings_.context()->maximum()),
                        .hasQuestion = !message.text.trimmed().isEmpty()});
    }
    counting_ = false;
}

void Draft::sendOrWarn(const Oversize& size) {
    if (size.fits()) {
        sendAnyway();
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
