#include "app/library/core/downloader.h"

#include "app/library/core/header_check.h"
#include "app/library/core/helper_files.h"
#include "app/library/core/own_downloads.h"
#include "app/library/core/prospects.h"
#include "app/library/core/support.h"
#include "app/storage/saving.h"
#include "app/system/files.h"
#include "engine/base/system/replace_file.h"

#include <QCoreApplication>
#include <QCoro/QCoroFuture>
#include <QCryptographicHash>
#include <QDir>
#include <QElapsedTimer>
#include <QLockFile>
#include <QtConcurrentRun>

#include <spdlog/spdlog.h>

#include <cmath>

namespace parlor::app {
namespace {

constexpr qint64 chunkBytes = 4 << 20;
/// The request is doubled until the header is whole. Most of a header is the vocabulary, which takes some megabytes.
constexpr qint64 firstHeaderBytes = 64 << 10;
constexpr int speedWindowMs = 2000;

struct Download {
    Q_DECLARE_TR_FUNCTIONS(Download)
};

QByteArray hashOf(const QString& path, const HubFile& expected, const std::stop_token& stop) {
    const bool isBlob = expected.kind == HubFile::Hash::GitBlob;
    QCryptographicHash hash(isBlob ? QCryptographicHash::Sha1 : QCryptographicHash::Sha256);
    if (isBlob)
        hash.addData(QByteArray("blob " + QByteArray::number(expected.size) + '\0'));
    QFile file(path);
    if (file.open(QIODevice::ReadOnly))
        for (QByteArray chunk; !stop.stop_requested() && !(chunk = file.read(chunkBytes)).isEmpty();)
            hash.addData(chunk);
    if (file.error() != QFile::NoError)
        refuse(Download::tr("%1 cannot be read: %2.").arg(path, file.errorString()));
    throwIfStopped(stop);
    return hash.result().toHex();
}

/// Returns once the file is right and on the disk, or else with the problem. Only a damaged file is deleted.
QString checkAndSync(const QString& path, const HubFile& expected, const std::stop_token& stop) try {
    if (hashOf(path, expected, stop) != expected.hash) {
        QFile::remove(path);
        return Download::tr("%1 was damaged on the way (its hash is wrong), and has been deleted. Try again.")
            .arg(expected.name());
    }
    syncToDisk(pathOf(path));
    return {};
} catch (const Error& error) {
    return QString::fromUtf8(error.what());
}

bool isOfUse(const Verdict& verdict) {
    return verdict.runs() || verdict.embeds() || verdict.ranks;
}

/// If the check itself cannot be made, the model passes.
Verdict judge(const QList<FileStart>& starts) try { return verdictOnHeaders(starts); } catch (const Error& error) {
    spdlog::warn("The model cannot be checked before its download. {}", error.what());
    return {};
}

/// QFile::rename() is no substitute, since it falls back on a copy that is never synced.
void renameOrRefuse(const QString& from, const QString& to) {
    std::error_code error;
    const auto rename = [&] {
        std::filesystem::rename(pathOf(from), pathOf(to), error);
        return !error;
    };
    if (!onceReleased(rename))
        refuse(Download::tr("The download could not be moved to %1: %2. What has arrived is kept.")
                   .arg(to, QString::fromStdString(error.message())));
}

/// Fetches one variant from the hub, checks it and puts it in its folder.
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
        if (!receipt || receipt->files.isEmpty() || !std::ranges::all_of(receipt->files, exists))
            return {};
        // An earlier release may have taken a helper file for this variant.
        const bool isHelper = !stage_.files.contains(receipt->files.first()) &&
                              (namesAHelper(receipt->files.first()) || holdsAHelper(receipt->modelPath()));
        return isHelper ? QString() : receipt->modelPath();
    }

    /// Leaves only the helper files and settings that an earlier download lacks. Returns whether there are any.
    bool narrowToMissing() {
        files_.removeIf([this](const HubFile& file) {
            return QDir(folder_).exists(file.name()) || !(namesAHelper(file.name()) || file.path.endsWith(".json"));
        });
        earlier_ = readReceipt(folder_);
        stage_.bytes = Variant{{}, files_}.bytes();
        stage_.files.clear();
        for (const HubFile& file : files_)
            stage_.files << file.name();
        return !files_.isEmpty();
    }

    /// If the engine refuses the headers, this ends there with its verdict.
    QCoro::Task<Verdict> run(bool checksHeaders) {
        refuseOtherFiles();
        if (!QDir().mkpath(stage_.folder))
            refuse(tr("The folder %1 could not be made. Choose another for downloads.").arg(stage_.folder));
        auto lock = lockDownload(folder_);
        const bool resumes = stagedBytes() > 0;
        Verdict verdict;
        try {
            prepare();
            if (checksHeaders)
                verdict = co_await judgeHeaders();
            if (isOfUse(verdict)) {
                for (const HubFile& file : files_) {
                    co_await fetch(file, std::nullopt);
                    co_await verify(file);
                }
                earlier_ ? addTo(*earlier_) : install();
            }
        } catch (const Error&) {
            lock.reset();
            if (stagedBytes() == 0)
                deleteDownload(stage_);
            throw;
        }
        lock.reset();
        if (!isOfUse(verdict) && !resumes)
            deleteDownload(stage_);
        co_return verdict;
    }

private:
    void refuseOtherFiles() const {
        if (!earlier_ && holdsOtherFiles(folder_))
            refuse(tr("%1 holds files that Parlor did not download. Move them, or choose another folder for downloads.")
                       .arg(folder_));
    }

    void prepare() {
        QFileInfoList stale = QDir(stage_.folder).entryInfoList({"*.part"}, QDir::Files);
        for (const QString& name : readReceipt(stage_.folder).value_or(OwnDownload()).files)
            stale << QFileInfo(QDir(stage_.folder), name);
        for (const HubFile& file : files_) {
            // A failure between the last renames leaves whole files under their own names.
            if (const QFileInfo whole(wholeOf(file)); whole.exists() && whole.size() == file.size)
                renameOrRefuse(wholeOf(file), partOf(file));
            stale.removeAll(QFileInfo(partOf(file)));
        }
        for (const QFileInfo& file : stale)
            QFile::remove(file.filePath());
        progress_ = {.received = stagedBytes(), .total = stage_.bytes};

        const qint64 needed = progress_.total - progress_.received;
        // QStorageInfo is no substitute: it knows nothing of a folder that the mount table lacks, as in a chroot.
        std::error_code unknown;
        const auto space = std::filesystem::space(pathOf(stage_.folder), unknown);
        if (const auto available = static_cast<qint64>(space.available); !unknown && needed > available)
            refuse(tr("The download needs %1, and the disk with %2 has only %3 free.")
                       .arg(describeSize(needed), request_.folder, describeSize(available)));
        writeReceipt(stage_);
        report(0);
    }

    /// What this fetches is the start of the download, and is not fetched again.
    QCoro::Task<Verdict> judgeHeaders() {
        QList<FileStart> starts;
        for (const HubFile& file : files_) {
            if (namesAHelper(file.name()))
                continue;
            starts << FileStart{file, partOf(file)};
            qint64 end = firstHeaderBytes;
            do {
                const auto limit = hasHeader(file) ? std::optional(std::min(end, file.size)) : std::nullopt;
                co_await fetch(file, limit);
                end *= 2;
            } while (!showsEnough(starts.last()));
        }
        const QFuture<Verdict> judging = QtConcurrent::run(judge, starts);
        const Verdict verdict = co_await judging;
        throwIfStopped(request_.stop);
        co_return verdict;
    }

    /// A try that made progress is followed by the next at once. Any other is followed by a wait.
    QCoro::Task<> fetch(HubFile file, std::optional<qint64> end) {
        QFile part(partOf(file));
        if (!part.open(QIODevice::Append | QIODevice::Unbuffered))
            refuse(writeError(part));
        const HubClient::Sink sink = [&](qint64 offset, const QByteArray& bytes) { write(file, part, offset, bytes); };
        Patience patience([this](const QString& wait) { reportWait(wait); }, request_.stop);
        while (part.size() < end.value_or(file.size)) {
            const ByteRange range{part.size(), end};
            PassingFault fault(tr("%1 arrived cut short. Try again.").arg(file.name()), tr("the file was cut short"));
            try {
                co_await hub_.fetch(request_.model, file, range, sink, request_.stop);
            } catch (const PassingFault& passing) {
                fault = passing;
            }
            if (part.size() > range.from) {
                patience.renew();
                continue;
            }
            try {
                auto waiting = patience.waitOut(fault);
                co_await waiting;
            } catch (const Error& error) {
                throwIfStopped(request_.stop);
                refuse(stagedBytes() > 0 ? tr("%1 What has arrived is kept.").arg(error.what()) : error.what());
            }
        }
    }

    void write(const HubFile& file, QFile& part, qint64 offset, const QByteArray& bytes) {
        const qint64 known = part.size() - offset;
        if (known < 0)
            refuse(tr("The hub sent another part of %1 than was asked for. Try again.").arg(file.name()));
        if (offset + bytes.size() > file.size)
            refuse(tr("The hub sent more of %1 than it had listed. Try again.").arg(file.name()));
        // A server that ignores ranges starts again, and may not get as far this time.
        const QByteArray fresh = bytes.mid(known);
        if (part.write(fresh) != fresh.size() || part.error() != QFile::NoError)
            refuse(writeError(part));
        report(fresh.size());
    }

    QCoro::Task<> verify(HubFile file) {
        report(0, true);
        const QFuture<QString> checking = QtConcurrent::run(checkAndSync, partOf(file), file, request_.stop);
        const QString problem = co_await checking;
        throwIfStopped(request_.stop);
        if (!problem.isEmpty())
            refuse(problem);
    }

    /// What is left of an earlier download goes only now that the new one is whole.
    void install() const {
        refuseOtherFiles();
        for (const HubFile& file : files_)
            renameOrRefuse(partOf(file), wholeOf(file));
        syncToDisk(pathOf(stage_.folder));
        if (const auto remains = readReceipt(folder_))
            deleteFilesOf(*remains);
        // It is empty, if it is there, but Windows renames nothing over a folder.
        QDir().rmdir(folder_);
        renameOrRefuse(stage_.folder, folder_);
        syncToDisk(pathOf(folder_).parent_path());
    }

    void addTo(OwnDownload earlier) const {
        for (const HubFile& file : files_)
            renameOrRefuse(partOf(file), QDir(folder_).filePath(file.name()));
        earlier.files << stage_.files;
        earlier.bytes += stage_.bytes;
        writeReceipt(earlier);
        deleteFilesOf(stage_);
        QDir().rmdir(stage_.folder);
    }

    void reportWait(const QString& wait) {
        progress_.wait = wait;
        progress_.bytesPerSecond = 0;
        window_.invalidate();
        report(0);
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
            sum += QFileInfo(partOf(file)).size() + QFileInfo(wholeOf(file)).size();
        return sum;
    }

    QString wholeOf(const HubFile& file) const { return stage_.folder + u'/' + file.name(); }

    /// The hash is in the name, so that a file that has changed on the hub is never resumed.
    QString partOf(const HubFile& file) const { return wholeOf(file) + u'.' + file.hash.left(16) + ".part"; }

    HubClient& hub_;
    DownloadRequest request_;
    QList<HubFile> files_;
    QString folder_;
    OwnDownload stage_;
    std::optional<OwnDownload> earlier_; ///< That this one only adds to.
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
    refuse(Download::tr("%1 has no %2 weights. It has %3.").arg(model.repository, model.variant, names.join(", ")));
}

/// Fills in the result. Returns false if the variant turns out to be no model at all.
QCoro::Task<bool> tryVariant(HubClient* hub, DownloadRequest request, Variant variant, QJsonObject description,
                             DownloadResult* result) {
    request.model.variant = variant.name;
    *result = {request.model};
    Transfer transfer(*hub, request, variant);
    if (transfer.finishedPath().isEmpty()) {
        if (request.overruled < Check::Listing)
            result->warning = warningFor(variant.name, variant.bytes(), description);
        if (!result->warning.isEmpty()) {
            result->warnedBy = Check::Listing;
            co_return true;
        }
        // The headers are not checked if the user has already been warned that the model will not run.
        const bool checksHeaders = request.overruled < Check::Header && obstacleTo(variant.name, description).isEmpty();
        const Verdict verdict = co_await transfer.run(checksHeaders);
        if (!isOfUse(verdict)) {
            result->warning = verdict.problem;
            result->warnedBy = Check::Header;
            co_return !verdict.isAccessory;
        }
    } else if (transfer.narrowToMissing()) {
        co_await transfer.run(false);
    }
    result->path = transfer.finishedPath();
    co_return true;
}

} // namespace

double DownloadProgress::fraction() const {
    return total > 0 ? static_cast<double>(received) / static_cast<double>(total) : 0;
}

QString DownloadProgress::describe() const {
    if (!wait.isEmpty())
        return wait;
    if (total == 0)
        return Download::tr("Connecting…");
    if (checking)
        return Download::tr("Checking…");
    QString amount = Download::tr("%1 of %2").arg(describeSize(received), describeSize(total));
    if (bytesPerSecond < 1)
        return amount;
    const double seconds = std::ceil(static_cast<double>(total - received) / bytesPerSecond);
    const QString left = seconds < 90 ? Download::tr("%L1 s left").arg(seconds, 0, 'f', 0)
                                      : Download::tr("%L1 min left").arg(seconds / 60, 0, 'f', 0);
    return Download::tr("%1 · %2/s · %3").arg(amount, describeSize(std::llround(bytesPerSecond)), left);
}

QCoro::Task<DownloadResult> download(HubClient* hub, DownloadRequest request) {
    DownloadResult result{request.model};
    try {
        const Patience::Listener onWait = [&request](const QString& wait) {
            if (request.onProgress)
                request.onProgress({.wait = wait});
        };
        Repository repository = co_await hub->describe(request.model, onWait, request.stop);
        // When Parlor chooses the variant, it tries the next one if the header shows a helper file.
        for (bool isSettled = false; !isSettled && !repository.variants.isEmpty();) {
            const Variant variant = chosenVariant(repository, request.model);
            const bool isModel = co_await tryVariant(hub, request, variant, repository.description, &result);
            isSettled = isModel || !request.model.variant.isEmpty();
            repository.variants.removeIf([&variant](const Variant& other) { return other.name == variant.name; });
        }
    } catch (const Error& error) {
        if (!request.stop.stop_requested())
            result.error = QString::fromUtf8(error.what());
    }
    co_return result;
}

} // namespace parlor::app
