#include "app/composer/unsent_files.h"

#include "app/chat/chat.h"
#include "app/composer/forecast.h"
#include "app/composer/message_tokens.h"
#include "app/controllers/model_controller.h"
#include "app/documents/folder.h"
#include "app/documents/reader.h"

#include <QClipboard>
#include <QDir>
#include <QGuiApplication>
#include <QMimeData>
#include <QPointer>

namespace parlor::app {

UnsentFiles::UnsentFiles(Chat& chat, ModelController& models) : chat_(chat), models_(models) {
    // It is queued, since the next file of the same drop would otherwise clear this one's refusal.
    connect(&readings_, &FileReadings::finished, this, &UnsentFiles::attachFinished, Qt::QueuedConnection);
    connect(&chat, &Chat::attachmentsChanged, this, &UnsentFiles::attachmentsChanged);
    connect(&chat, &Chat::chatChanged, this, &UnsentFiles::attachFinished);
    connect(&models, &ModelController::modelChanged, this, &UnsentFiles::recount);
    connect(&models, &ModelController::modelChanged, this, &UnsentFiles::blindnessChanged);
    connect(&models, &ModelController::loadingChanged, this, &UnsentFiles::blindnessChanged);
    connect(this, &UnsentFiles::attachmentsChanged, this, &UnsentFiles::blindnessChanged);
    recount();
}

QVariantList UnsentFiles::attachments() const {
    return toVariants(chat_.attachments());
}

QStringList UnsentFiles::reading() const {
    return readings_.names(chat_.id());
}

QString UnsentFiles::blindness() const {
    const bool isBlind = chat_.isModelReady() && !models_.sees() && hasPictures(chat_.attachments());
    return isBlind ? QString::fromStdString(models_.info()->blindness) : QString();
}

void UnsentFiles::attach(const QUrl& location) {
    if (!isReading())
        chat_.setProblem({});
    emit edited();
    if (!location.isLocalFile()) {
        refuse(location.toDisplayString(), tr("It is not a file on this computer. Download it first."));
        return;
    }
    const QFileInfo file(location.toLocalFile());
    const Scans scans = models_.sees() ? Scans::All : Scans::OfFilesWithoutText;
    try {
        for (const FolderEntry& entry :
             file.isDir() ? filesToAttach(file.filePath()) : QList<FolderEntry>{{file, file.fileName()}})
            startReading(entry.name, [entry, scans](const std::stop_token& stop) {
                return namedAfter(entry, readAttachments(entry.file.filePath(), scans, stop));
            });
    } catch (const Error& error) {
        refuse(QDir(file.filePath()).dirName(), QString::fromUtf8(error.what()));
    }
}

void UnsentFiles::startReading(const QString& name, std::function<Attachments(const std::stop_token&)> read) {
    readings_.start(chat_.id(), name, std::move(read));
    emit readingChanged();
}

bool UnsentFiles::paste() {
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
    emit edited();
    const QString name = tr("Pasted picture");
    startReading(name, [name, image = data->imageData().value<QImage>()](const std::stop_token&) {
        return Attachments{Attachment::from(name, PictureFile::of(image, false))};
    });
    return true;
}

/// Attaches those of the chat in view that have been read.
void UnsentFiles::attachFinished() {
    // The next temporary chat has the same id.
    while (!chat_.hasTemporary() && readings_.cancel(temporaryChat, 0)) {
    }
    Attachments attachments = chat_.attachments();
    for (const FileReadings::Outcome& outcome : readings_.takeFinished(chat_.id())) {
        if (!outcome.refusal.isEmpty())
            refuse(outcome.name, outcome.refusal);
        for (const Attachment& file : outcome.attachments) {
            const auto isSame = [&](const Attachment& other) {
                return other.name == file.name && other.text == file.text && other.picture == file.picture;
            };
            if (std::ranges::none_of(attachments, isSame))
                attachments << file;
        }
    }
    chat_.setAttachments(attachments);
    emit readingChanged();
    recount();
}

/// One count runs at a time. It starts again if the files or the model change meanwhile.
QCoro::Task<> UnsentFiles::recount() {
    const QPointer self(this);
    isCountStale_ = true;
    if (std::exchange(isCounting_, true))
        co_return;
    while (std::exchange(isCountStale_, false) && !chat_.attachments().isEmpty()) {
        const ChatMessage counted = chat_.unsent();
        const MessageTokens tokens = co_await countTokens(&chat_, counted);
        if (!self)
            co_return;
        isCountStale_ |= chat_.attachments() != counted.attachments();
        if (!isCountStale_)
            chat_.setAttachments(tokens.files);
    }
    isCounting_ = false;
}

void UnsentFiles::refuse(const QString& name, const QString& reason) {
    emit edited();
    const QString problem = tr("%1 was not attached. %2").arg(name, reason);
    chat_.setProblem(chat_.problem().isEmpty() ? problem : chat_.problem() + u'\n' + problem);
}

void UnsentFiles::cancelReading(int index) {
    if (!readings_.cancel(chat_.id(), index))
        return;
    emit edited();
    attachFinished();
}

void UnsentFiles::remove(int index) {
    Attachments attachments = chat_.attachments();
    if (index < 0 || index >= attachments.size())
        return;
    attachments.removeAt(index);
    emit edited();
    chat_.setAttachments(attachments);
}

void UnsentFiles::removePictures() {
    Attachments attachments = chat_.attachments();
    attachments.removeIf(std::mem_fn(&Attachment::isPicture));
    emit edited();
    chat_.setAttachments(attachments);
}

void UnsentFiles::chooseDetail(int index, int detail) {
    Attachments attachments = chat_.attachments();
    if (index < 0 || index >= attachments.size())
        return;
    attachments[index].detail = std::clamp(static_cast<Detail>(detail), Detail::Low, Detail::High);
    emit edited();
    chat_.setAttachments(attachments);
    recount();
}

QVariantList UnsentFiles::detailsOf(const QVariant& attachment) const {
    const auto file = attachment.value<Attachment>();
    const std::optional<Eyesight> eyesight = chat_.eyesight();
    if (!eyesight)
        return {};
    const auto tokensAt = [&](Detail detail) { return eyesight->costOf(file.picture.forModel(detail)).tokens; };
    QVariantList choices;
    for (const auto& [detail, name] :
         {std::pair{Detail::Low, tr("Low")}, {Detail::Standard, tr("Standard")}, {Detail::High, tr("High")}})
        if (detail == Detail::Standard || tokensAt(detail) != tokensAt(Detail::Standard))
            choices << QVariantMap{{"detail", static_cast<int>(detail)},
                                   {"name", name},
                                   {"isChosen", tokensAt(detail) == tokensAt(file.detail)}};
    return choices;
}

QString UnsentFiles::summaryOf(const QVariant& attachment) const {
    const auto file = attachment.value<Attachment>();
    const std::optional<Eyesight> eyesight = chat_.eyesight();
    if (!file.isPicture() || !eyesight)
        return file.summary();
    const PictureCost cost = eyesight->costOf(file.picture.forModel(file.detail));
    const double seconds =
        models_.speeds()->secondsToRead(cost.tokens) + models_.speeds()->secondsToEncode(cost.effort);
    return seconds > 0 ? file.summary() + " · " + describeWait(seconds) : file.summary();
}

QString UnsentFiles::choosePages(int index, const QString& choice) {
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
    emit edited();
    chat_.setAttachments(attachments);
    recount();
    return {};
}

} // namespace parlor::app
