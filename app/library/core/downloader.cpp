#include "app/library/core/downloader.h"

#include "app/library/core/own_downloads.h"
#include "app/library/core/prospects.h"
#include "app/library/core/support.h"

#include <QCoreApplication>
#include <QCoro/QCoroFuture>
#include <QCryptographicHash>
#include <QDir>
#include <QElapsedTimer>
#include <QLockFile>
#include <QtConcurrentRun>

#include <cmath>

namespace parlor::app {
namespace {

constexpr qint64 chunkBytes = 4 << 20;
constexpr int speedWindowMs = 2000;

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

/// One variant's way from the hub to its folder.
class Transfer {
    Q_DECLARE_TR_FUNCTIONS(Download)

public:
    Transfer(HubClient& hub, const DownloadRequest& request, const Variant& variant)
        : hub_(hub), request_(request), files_(variant.files),
          folder_(QDir(request.folder).absoluteFilePath(request.model.folderName())),
          stage_{request.model, folder_ + unfinishedSuffix, {}, variant.bytes(), false} {
        for (const HubFile& file : files_)
            stage_.files << file.name();
    }

    /// What to open, if an earlier download is there and whole.
    QString finishedPath() const {
        const auto receipt = readReceipt(folder_);
        const auto exists = [this](const QString& name) { return QDir(folder_).exists(name); };
        return receipt && !receipt->files.isEmpty() && std::ranges::all_of(receipt->files, exists)
                   ? receipt->modelPath()
                   : QString();
    }

    QCoro::Task<> run() {
        clearTheWay();
        if (!QDir().mkpath(stage_.folder))
            refuse(tr("The folder %1 could not be made. Choose another for downloads.").arg(stage_.folder));
        auto lock = lockDownload(folder_);
        try {
            prepare();
            for (const HubFile& file : files_) {
                co_await fetch(file);
                co_await verify(file);
            }
            install();
        } catch (const Error&) {
            lock.reset();
            if (stagedBytes() == 0)
                deleteDownload(stage_);
            throw;
        }
    }

private:
    /// Before the transfer rather than after it. Only what is left of a download of Parlor's is deleted.
    void clearTheWay() const {
        if (const auto remains = readReceipt(folder_))
            deleteDownload(*remains);
        if (QFileInfo::exists(folder_) && !QDir().rmdir(folder_))
            refuse(tr("%1 holds files that Parlor did not download. Move them, or choose another folder for downloads.")
                       .arg(folder_));
    }

    void prepare() {
        QFileInfoList stale = QDir(stage_.folder).entryInfoList(stage_.files + QStringList{"*.part"}, QDir::Files);
        for (const HubFile& file : files_)
            stale.removeAll(QFileInfo(partOf(file)));
        for (const QFileInfo& file : stale)
            QFile::remove(file.filePath());
        progress_ = {.received = stagedBytes(), .total = stage_.bytes};

        const qint64 needed = progress_.total - progress_.received;
        // Not QStorageInfo, which knows nothing where the mount table lacks the folder, as in a chroot.
        std::error_code unknown;
        const auto space = std::filesystem::space(QDir(stage_.folder).filesystemPath(), unknown);
        if (const auto available = static_cast<qint64>(space.available); !unknown && needed > available)
            refuse(tr("The download needs %1, and the disk with %2 has only %3 free.")
                       .arg(describeSize(needed), request_.folder, describeSize(available)));
        writeReceipt(stage_);
        report(0);
    }

    /// After a break it goes on by itself, for as long as each try gets further.
    QCoro::Task<> fetch(HubFile file) {
        QFile part(partOf(file));
        if (!part.open(QIODevice::Append | QIODevice::Unbuffered))
            refuse(writeError(part));
        const HubClient::Sink sink = [&](qint64 offset, const QByteArray& bytes) { write(file, part, offset, bytes); };
        while (part.size() < file.size) {
            const qint64 from = part.size();
            QString cause = tr("%1 arrived cut short. Try again.").arg(file.name());
            try {
                co_await hub_.fetch(request_.model, file, from, sink, request_.stop);
            } catch (const ConnectionLost& lost) {
                cause = QString::fromUtf8(lost.what());
            }
            if (part.size() <= from && part.size() < file.size)
                refuse(stagedBytes() > 0 ? tr("%1 What has arrived is kept.").arg(cause) : cause);
        }
    }

    void write(const HubFile& file, QFile& part, qint64 offset, const QByteArray& bytes) {
        if (offset < part.size()) {
            progress_.received -= part.size() - offset;
            part.resize(offset);
        }
        if (offset + bytes.size() > file.size)
            refuse(tr("The hub sent more of %1 than it had listed. Try again.").arg(file.name()));
        if (part.write(bytes) != bytes.size() || part.error() != QFile::NoError)
            refuse(writeError(part));
        report(bytes.size());
    }

    QCoro::Task<> verify(HubFile file) {
        report(0, true);
        const QFuture<QByteArray> hashing = QtConcurrent::run(hashOf, partOf(file), file, request_.stop);
        const QByteArray hash = co_await hashing;
        throwIfStopped(request_.stop);
        if (hash != file.hash) {
            QFile::remove(partOf(file));
            refuse(
                tr("%1 was damaged on the way (its hash is wrong), and has been deleted. Try again.").arg(file.name()));
        }
    }

    void install() const {
        const auto rename = [this](const HubFile& file) {
            return QFile::rename(partOf(file), stage_.folder + u'/' + file.name());
        };
        if (!std::ranges::all_of(files_, rename) || !QDir().rename(stage_.folder, folder_))
            refuse(tr("The download could not be moved to %1.").arg(folder_));
    }

    void report(qint64 moreBytes, bool checking = false) {
        progress_.received += moreBytes;
        progress_.checking = checking;
        windowBytes_ += moreBytes;
        if (!window_.isValid() || checking || window_.hasExpired(speedWindowMs)) {
            if (window_.isValid() && !checking)
                progress_.bytesPerSecond =
                    1000.0 * static_cast<double>(windowBytes_) / static_cast<double>(window_.elapsed());
            window_.start();
            windowBytes_ = 0;
        }
        if (request_.onProgress)
            request_.onProgress(progress_);
    }

    QString writeError(const QFile& part) const {
        return tr("The download could not be written in %1: %2. If the disk is full, make room and try again.")
            .arg(request_.folder, part.errorString());
    }

    qint64 stagedBytes() const {
        qint64 sum = 0;
        for (const HubFile& file : files_)
            sum += QFileInfo(partOf(file)).size();
        return sum;
    }

    /// The hash is in the name, so that a file that has changed on the hub is never resumed.
    QString partOf(const HubFile& file) const {
        return stage_.folder + u'/' + file.name() + u'.' + file.hash.left(16) + ".part";
    }

    HubClient& hub_;
    DownloadRequest request_;
    QList<HubFile> files_;
    QString folder_;
    OwnDownload stage_;
    DownloadProgress progress_;
    QElapsedTimer window_;
    qint64 windowBytes_ = 0;
};

Variant chosenVariant(const Repository& repository, const HubModel& model) {
    if (model.variant.isEmpty())
        return usualVariant(repository.variants);
    if (const Variant* variant = findVariant(repository.variants, model.variant))
        return *variant;
    QStringList names;
    for (const Variant& variant : repository.variants)
        names << variant.name;
    refuse(Transfer::tr("%1 has no %2 weights. It has %3.").arg(model.repository, model.variant, names.join(", ")));
}

} // namespace

double DownloadProgress::fraction() const {
    return total > 0 ? static_cast<double>(received) / static_cast<double>(total) : 0;
}

QString DownloadProgress::describe() const {
    if (total == 0)
        return Transfer::tr("Connecting…");
    if (checking)
        return Transfer::tr("Checking…");
    QString amount = Transfer::tr("%1 of %2").arg(describeSize(received), describeSize(total));
    if (bytesPerSecond < 1)
        return amount;
    const double seconds = std::ceil(static_cast<double>(total - received) / bytesPerSecond);
    const QString left = seconds < 90 ? Transfer::tr("%L1 s left").arg(seconds, 0, 'f', 0)
                                      : Transfer::tr("%L1 min left").arg(seconds / 60, 0, 'f', 0);
    return Transfer::tr("%1 · %2/s · %3").arg(amount, describeSize(std::llround(bytesPerSecond)), left);
}

QCoro::Task<DownloadResult> download(HubClient* hub, DownloadRequest request) {
    DownloadResult result{request.model};
    try {
        const Repository repository = co_await hub->describe(request.model, request.stop);
        const Variant variant = chosenVariant(repository, request.model);
        result.model.variant = request.model.variant = variant.name;

        Transfer transfer(*hub, request, variant);
        if (transfer.finishedPath().isEmpty()) {
            if (!request.despiteWarning)
                result.warning = warningFor(variant.name, variant.bytes(), repository.description);
            if (result.warning.isEmpty())
                co_await transfer.run();
        }
        result.path = transfer.finishedPath();
    } catch (const Error& error) {
        if (!request.stop.stop_requested())
            result.error = QString::fromUtf8(error.what());
    }
    co_return result;
}

} // namespace parlor::app
