#include "app/library/core/own_downloads.h"

#include "app/library/core/support.h"
#include "app/storage/saving.h"
#include "app/system/files.h"

#include <QCoreApplication>
#include <QDir>
#include <QJsonArray>
#include <QLockFile>

namespace parlor::app {
namespace {

struct OwnDownloads {
    Q_DECLARE_TR_FUNCTIONS(OwnDownloads)
};

constexpr auto receiptName = ".parlor-download.json";
constexpr int receiptVersion = 1;

} // namespace

QString OwnDownload::modelPath() const {
    return model.variant == safetensorsVariant ? folder : QDir(folder).filePath(files.value(0));
}

std::optional<OwnDownload> readReceipt(const QString& folder) {
    const QJsonObject receipt = jsonObjectIn(QDir(folder).filePath(receiptName));
    if (receipt["version"] != receiptVersion)
        return std::nullopt;
    OwnDownload download{
        .model = {receipt["repository"].toString(), receipt["variant"].toString(), receipt["revision"].toString()},
        .folder = folder,
        .files = {},
        .bytes = receipt["bytes"].toInteger()};
    download.finished = !folder.endsWith(download.model.folderName() + unfinishedSuffix);
    for (const QJsonValue file : receipt["files"].toArray())
        download.files << QFileInfo(file.toString()).fileName();
    for (const QFileInfo& part : QDir(folder).entryInfoList({"*.part"}, QDir::Files))
        download.arrivedBytes += part.size();
    for (const QString& name : download.finished ? QStringList() : download.files)
        download.arrivedBytes += QFileInfo(QDir(folder), name).size();
    return download;
}

void writeReceipt(const OwnDownload& download) {
    const QJsonObject receipt{
        {"version", receiptVersion},         {"repository", download.model.repository},
        {"variant", download.model.variant}, {"revision", download.model.revision},
        {"bytes", download.bytes},           {"files", QJsonArray::fromStringList(download.files)}};
    saveFile(QDir(download.folder).filePath(receiptName), QJsonDocument(receipt).toJson());
}

std::unique_ptr<QLockFile> lockDownload(const QString& folder) {
    auto lock = std::make_unique<QLockFile>(folder + ".lock");
    // The lock never expires, since a download may take any time. That of a dead process is still broken.
    lock->setStaleLockTime(0);
    if (!lock->tryLock(0) && lock->error() == QLockFile::LockFailedError)
        refuse(
            OwnDownloads::tr("%1 is being downloaded already. Wait for that, or stop it.").arg(QDir(folder).dirName()));
    return lock;
}

bool holdsOtherFiles(const QString& folder) {
    const auto receipt = readReceipt(folder);
    const auto isOwn = [&receipt](const QString& name) {
        return receipt && (name == receiptName || receipt->files.contains(name));
    };
    return QFileInfo(folder).isFile() ||
           !std::ranges::all_of(
               QDir(folder).entryList(QDir::AllEntries | QDir::Hidden | QDir::System | QDir::NoDotAndDotDot), isOwn);
}

void deleteFilesOf(const OwnDownload& download) {
    const QDir folder(download.folder);
    QStringList names = download.files;
    if (!download.finished)
        names += folder.entryList({"*.part"}, QDir::Files);
    // The receipt goes last, so that what could not be deleted stays Parlor's.
    for (const QString& name : names << receiptName)
        if (QFile file(folder.filePath(name)); file.exists() && !onceReleased([&file] { return file.remove(); }))
            refuse(OwnDownloads::tr("%1 could not be deleted: %2.").arg(file.fileName(), file.errorString()));
}

void deleteDownload(const OwnDownload& download) {
    auto lock = lockDownload(download.finished ? download.folder : download.folder.chopped(unfinishedSuffix.size()));
    deleteFilesOf(download);
    lock.reset();

    // These go only if they are empty.
    QDir().rmdir(download.folder);
    if (const QDir owner = QFileInfo(download.folder).dir();
        download.model.repository.startsWith(owner.dirName() + u'/'))
        QDir().rmdir(owner.path());
}

} // namespace parlor::app
