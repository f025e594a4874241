#include "app/library/downloader.h"

#include "engine/base/error.h"
#include "engine/base/memory.h"

#include <QCoro/QCoroFuture>
#include <QCryptographicHash>
#include <QDir>
#include <QNetworkAccessManager>
#include <QNetworkReply>
#include <QPointer>
#include <QtConcurrentRun>

#include <filesystem>

namespace parlor::app {
namespace {

constexpr int silenceLimitMs = 60'000;
constexpr qint64 chunkBytes = 4 << 20;

[[noreturn]] void refuse(const QString& message) {
    throw Error(message.toStdString());
}

/// Called after every await. The owner stops before it destroys, so this also guards against use after free.
void throwIfStopped(const std::stop_token& stop) {
    if (stop.stop_requested())
        throw Cancelled();
}

int statusOf(const QNetworkReply& reply) {
    return reply.attribute(QNetworkRequest::HttpStatusCodeAttribute).toInt();
}

/// Waits for the reply's end, aborting it on a stop. It lives until control returns to the event loop.
QCoro::Task<> finish(QNetworkReply* reply, std::stop_token stop) {
    const QFuture<void> finished = QtFuture::connect(reply, &QNetworkReply::finished);
    const QPointer alive(reply);
    const std::stop_callback abortOnStop(stop, [reply] { reply->abort(); });
    co_await finished;
    if (alive)
        alive->deleteLater();
    throwIfStopped(stop);
}

void throwIfFailed(const QNetworkReply& reply, const HubModel& model) {
    if (statusOf(reply) >= 400)
        refuse(describeRefusal(model, statusOf(reply)));
    if (reply.error() == QNetworkReply::OperationCanceledError)
        refuse(Downloader::tr("%1 stopped answering. Check your connection and try again.").arg(reply.url().host()));
    if (reply.error() != QNetworkReply::NoError)
        refuse(Downloader::tr("The connection to %1 failed (%2). Try again: what has arrived is kept.")
                   .arg(reply.url().host(), reply.errorString()));
}

QByteArray hashOf(const QString& path, const HubFile& expected, const std::stop_token& stop) {
    const bool isBlob = expected.kind == HubFile::Hash::GitBlob;
    QCryptographicHash hash(isBlob ? QCryptographicHash::Sha1 : QCryptographicHash::Sha256);
    if (isBlob)
        hash.addData(QByteArray("blob " + QByteArray::number(expected.size) + '\0'));
    QFile file(path);
    if (!file.open(QIODevice::ReadOnly))
        return {};
    for (QByteArray chunk; !stop.stop_requested() && !(chunk = file.read(chunkBytes)).isEmpty();)
        hash.addData(chunk);
    return hash.result().toHex();
}

} // namespace

Downloader::Downloader(QString endpoint, QString folder) : endpoint_(std::move(endpoint)), folder_(std::move(folder)) {}

QCoro::Task<DownloadResult> Downloader::download(HubModel model, std::stop_token stop) {
    progress_ = {};
    DownloadResult result;
    try {
        const QList<HubFile> files = co_await list(model, stop);
        prepare(model, files);
        for (const HubFile& file : files) {
            co_await fetch(model, file, stop);
            co_await verify(model, file, stop);
        }
        install(model, files);
        result.path = pathOf(model);
    } catch (const Error& error) {
        if (!stop.stop_requested())
            result.error = QString::fromUtf8(error.what());
    }
    co_return result;
}

QCoro::Task<QList<HubFile>> Downloader::list(HubModel model, std::stop_token stop) {
    QNetworkReply* reply = get(QNetworkRequest(listingUrl(endpoint_, model)));
    co_await finish(reply, stop);
    throwIfFailed(*reply, model);
    co_return neededFiles(model, reply->readAll());
}

void Downloader::prepare(const HubModel& model, const QList<HubFile>& files) {
    const QDir stage(stageOf(model));
    if (!stage.mkpath("."))
        refuse(tr("The folder %1 could not be made.").arg(stage.path()));

    QFileInfoList stale = stage.entryInfoList(QDir::Files);
    for (const HubFile& file : files) {
        const QFileInfo part(partOf(model, file));
        stale.removeAll(part);
        progress_.total += file.size;
        progress_.received += part.size();
    }
    for (const QFileInfo& file : stale)
        QFile::remove(file.filePath());

    const qint64 needed = progress_.total - progress_.received;
    // Not QStorageInfo, which knows nothing where the mount table lacks the folder, as in a chroot. A failure gives -1.
    std::error_code unknown;
    const auto available = static_cast<qint64>(std::filesystem::space(QDir(stage).filesystemPath(), unknown).available);
    if (available >= 0 && needed > available)
        refuse(tr("The download needs %1, and the disk with %2 has only %3 free.")
                   .arg(QString::fromStdString(describeBytes(needed)), folder_,
                        QString::fromStdString(describeBytes(available))));
    report(0);
}

QCoro::Task<> Downloader::fetch(HubModel model, HubFile file, std::stop_token stop) {
    QFile part(partOf(model, file));
    const auto writeError = [&part] { return tr("Could not write %1: %2.").arg(part.fileName(), part.errorString()); };
    if (!part.open(QIODevice::Append | QIODevice::Unbuffered))
        refuse(writeError());
    if (part.size() >= file.size)
        co_return;

    QNetworkRequest request(fileUrl(endpoint_, model, file));
    request.setRawHeader("Accept-Encoding", "identity");
    if (part.size() > 0)
        request.setRawHeader("Range", "bytes=" + QByteArray::number(part.size()) + '-');
    QNetworkReply* reply = get(request);
    reply->setReadBufferSize(chunkBytes);

    QString problem;
    bool started = false;
    connect(reply, &QNetworkReply::readyRead, &part, [&] {
        const QByteArray bytes = reply->readAll();
        const int status = statusOf(*reply);
        if (status != 200 && status != 206)
            return;
        // A server that ignores the range sends the file from its start.
        if (!std::exchange(started, true) && status == 200) {
            report(-part.size());
            part.resize(0);
        }
        if (part.size() + bytes.size() > file.size)
            problem = tr("The hub sent more of %1 than it had listed. Try again.").arg(file.name);
        else if (part.write(bytes) != bytes.size())
            problem = writeError();
        if (problem.isEmpty())
            report(bytes.size());
        else
            reply->abort();
    });
    co_await finish(reply, stop);

    if (!problem.isEmpty())
        refuse(problem);
    throwIfFailed(*reply, model);
    if (part.size() < file.size)
        refuse(tr("%1 arrived cut short. Try again: what has arrived is kept.").arg(file.name));
}

QCoro::Task<> Downloader::verify(HubModel model, HubFile file, std::stop_token stop) {
    report(0, true);
    const QString part = partOf(model, file);
    const QFuture<QByteArray> hashing = QtConcurrent::run(hashOf, part, file, stop);
    const QByteArray hash = co_await hashing;
    throwIfStopped(stop);
    if (hash != file.hash) {
        QFile::remove(part);
        refuse(tr("%1 was damaged on the way (its hash is wrong), and has been deleted. Try again.").arg(file.name));
    }
}

void Downloader::install(const HubModel& model, const QList<HubFile>& files) const {
    const QDir stage(stageOf(model));
    const auto rename = [&](const HubFile& file) {
        return QFile::rename(partOf(model, file), stage.filePath(file.name));
    };
    // The folder may be left from a model that the user deleted. Only an empty one is removed.
    QDir().rmdir(folderOf(model));
    if (!std::ranges::all_of(files, rename) || !QDir().rename(stage.path(), folderOf(model)))
        refuse(tr("The download could not be moved to %1. If that folder exists, remove it.").arg(folderOf(model)));
}

QString Downloader::pathOf(const HubModel& model) const {
    const QDir folder(folderOf(model));
    const bool isGguf = !model.quantization.isEmpty();
    const QStringList weights = folder.entryList({isGguf ? "*.gguf" : "*.safetensors"}, QDir::Files, QDir::Name);
    if (weights.isEmpty())
        return {};
    return isGguf ? folder.filePath(weights.first()) : folder.path();
}

bool Downloader::isPartial(const HubModel& model) const {
    return !QDir(stageOf(model)).isEmpty(QDir::Files);
}

QNetworkReply* Downloader::get(QNetworkRequest request) {
    // Made on first use, so that a run with no download never loads the network stack.
    if (network_ == nullptr)
        network_ = new QNetworkAccessManager(this);
    request.setHeader(QNetworkRequest::UserAgentHeader, "Parlor/" PARLOR_VERSION);
    request.setTransferTimeout(silenceLimitMs);
    return network_->get(request);
}

void Downloader::report(qint64 moreBytes, bool checking) {
    progress_.received += moreBytes;
    progress_.checking = checking;
    emit progressed(progress_);
}

QString Downloader::folderOf(const HubModel& model) const {
    const QString name = model.quantization.isEmpty() ? model.repository : model.repository + u'-' + model.quantization;
    return QDir(folder_).filePath(name);
}

QString Downloader::stageOf(const HubModel& model) const {
    return folderOf(model) + ".partial";
}

/// The hash is in the name, so that a file that has changed on the hub is never resumed.
QString Downloader::partOf(const HubModel& model, const HubFile& file) const {
    return stageOf(model) + u'/' + file.name + u'.' + file.hash.left(16) + ".part";
}

} // namespace parlor::app
