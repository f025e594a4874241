#include "app/search/collection.h"

#include "app/documents/reader.h"
#include "app/storage/paths.h"
#include "engine/session/embedder.h"

#include <QCryptographicHash>
#include <QDateTime>

#include <bit>

namespace parlor::app {
namespace {

/// With the estimate of a text's tokens, this gives passages of 900 characters of English, whatever the chat's model.
constexpr int usualRoom = 675;

QList<Piece> usualPieces(const Attachment& document) {
    return cutUp(document, 0, usualRoom, TokenCounter().function());
}

/// A later release may read the same file better.
QString stampOf(const FolderEntry& entry) {
    const QFileInfo& file = entry.file;
    return QString(PARLOR_VERSION " %1 %2 %3 ")
               .arg(file.size())
               .arg(file.fileTime(QFile::FileModificationTime).toMSecsSinceEpoch())
               .arg(file.fileTime(QFile::FileMetadataChangeTime).toMSecsSinceEpoch()) +
           entry.name;
}

bool isNamedAsPicture(const QFileInfo& file) {
    static const QStringList suffixes{"jpg", "jpeg", "png", "gif", "webp", "heic", "avif", "bmp", "tif", "tiff"};
    return suffixes.contains(file.suffix(), Qt::CaseInsensitive);
}

bool canBeReadThrough(const QString& path) {
    QFile file(path);
    return file.open(QIODevice::ReadOnly) &&
           (file.size() == 0 || (file.seek(file.size() - 1) && file.getChar(nullptr)));
}

/// So many take a quarter of a second or so, which is how long a reply may have to share the cores.
int passagesInStep(const Embedder& embedder) {
    return static_cast<int>(std::clamp<std::uint64_t>(200'000'000 / (embedder.info().layerWeights + 1), 1, 16));
}

} // namespace

bool Collection::follow(const QStringList& sources, const std::stop_token& stop) {
    QHash<QString, QString> unseen = index_.stamps();
    QSet<QString> seen;
    QList<FolderEntry> unread;
    QList<FileProblem> problems;
    int pictures = 0;
    for (const QString& source : sources) {
        if (!QFileInfo::exists(source)) {
            problems << FileProblem{
                source, tr("It is not there, so Parlor has forgotten its text. It is read again if it comes back.")};
            continue;
        }
        const QList<FolderEntry> entries = filesUnder(source, mostFiles - seen.size(), stop);
        if (seen.size() + entries.size() > mostFiles) {
            problems << FileProblem{
                source, tr("With it, the project would have more than %L1 files. Add a part of it.").arg(mostFiles)};
            continue;
        }
        for (const FolderEntry& entry : entries) {
            if (isNamedAsPicture(entry.file)) {
                ++pictures;
                continue;
            }
            const QString key = entry.file.filePath();
            if (!seen.contains(key) && unseen.take(key) != stampOf(entry))
                unread << entry;
            seen << key;
        }
    }
    if (pictures > 0)
        problems << FileProblem{pictures == 1 ? tr("1 picture") : tr("%L1 pictures").arg(pictures),
                                tr("Only text is searched."), true};
    index_.remove(unseen.keys());
    // The smallest come first, so that most files can soon be searched.
    std::ranges::stable_sort(unread, std::greater(), [](const FolderEntry& entry) { return entry.file.size(); });
    unread_ = unread;
    sourceProblems_ = problems;
    return !unseen.isEmpty();
}

void Collection::follow(const Attachments& documents, int tokens, const CountTokens& count) {
    // Only a small context needs shorter passages, and each new length means new vectors.
    const int room =
        tokens >= usualRoom * 3 / 4 ? usualRoom : static_cast<int>(std::bit_floor(static_cast<unsigned>(tokens)));
    const QHash<QString, QString> stamps = index_.stamps();
    QHash<QString, QString> unseen = stamps;
    for (const Attachment& document : documents) {
        const QByteArray whole = (document.name + u'\n' + document.text).toUtf8();
        const PassageIndex::File file{QCryptographicHash::hash(whole, QCryptographicHash::Blake2b_160).toHex(),
                                      QString::number(room), document.name};
        unseen.remove(file.key);
        if (stamps.value(file.key) != file.stamp)
            index_.store(file, document.pageCount,
                         room == usualRoom ? usualPieces(document) : cutUp(document, 0, room, count));
    }
    index_.remove(unseen.keys());
}

bool Collection::advance(const std::function<Embedder*()>& embedder, const std::stop_token& stop) {
    if (hasUnreadFiles()) {
        checkRoom();
        readNext(stop);
        return true;
    }
    Embedder* model = index_.isEmpty() ? nullptr : embedder();
    const auto wanted = model != nullptr ? index_.textsWithoutVectors(passagesInStep(*model)) : PassageIndex::Texts();
    if (model == nullptr || wanted.texts.empty())
        return false;
    checkRoom();
    std::vector<std::vector<float>> vectors;
    for (Embedding& embedding : model->embed(wanted.texts, Embedder::Purpose::Passage, stop))
        vectors.push_back(std::move(embedding.vector));
    index_.storeVectors(wanted.first, vectors);
    return true;
}

/// The chats need the disk more.
void Collection::checkRoom() const {
    constexpr std::uintmax_t reserve = 500'000'000;
    std::error_code unknown;
    if (!path_.isEmpty() && std::filesystem::space(pathOf(path_), unknown).available < reserve && !unknown)
        throw IndexFault(tr("less than 500 MB of the disk is free"), false);
}

void Collection::readNext(const std::stop_token& stop) {
    const FolderEntry entry = unread_.constLast();
    PassageIndex::File file{entry.file.filePath(), stampOf(entry), entry.name};
    Attachment document;
    // A file that crashes a reader must not do so at every start.
    const bool hasEndedParlor = index_.beginAttempt(file.key) > 2;
    try {
        if (hasEndedParlor)
            file.problem = tr("Parlor has twice ended while reading it. It is tried again once it changes.");
        else if (entry.file.isDir())
            file.problem = tr("This folder cannot be opened.");
        else
            document = readAttachment(file.key, stop);
    } catch (const Cancelled&) {
        index_.endAttempt();
        throw;
    } catch (const std::exception& error) {
        file.problem = QString::fromUtf8(error.what());
        // A disk's or a network's fault may pass while the file stays the same.
        if (!canBeReadThrough(file.key))
            file.stamp.clear();
    }
    const QList<Piece> pieces = usualPieces(document);
    if (file.problem.isEmpty())
        file.problem =
            pieces.isEmpty() ? tr("It has no text.") : (document.caution() + u' ' + document.leftOut()).trimmed();
    index_.store(file, document.pageCount, pieces);
    unread_.removeLast();
}

IndexStatus Collection::status() {
    IndexStatus status = index_.status();
    status.unreadFiles = unread_.size();
    status.failedFiles += std::ranges::count(sourceProblems_, false, &FileProblem::isPartial);
    status.problems = sourceProblems_ + status.problems;
    std::ranges::stable_sort(status.problems, {}, &FileProblem::isPartial);
    return status;
}

} // namespace parlor::app
