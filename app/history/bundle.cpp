#include "app/history/bundle.h"

#include "app/history/json_reading.h"
#include "engine/base/fail.h"

#include <QDir>

#include <zip.h>

namespace parlor::app {
namespace {

constexpr std::uint64_t mostEntries = 1'000'000;
constexpr std::uint64_t mostUnpackedBytes = 200'000'000'000;

[[noreturn]] void refuseZip(const char* cause) {
    fail("It is a damaged, incomplete or locked ZIP ({}). Download it again, or unpack it and import the folder.",
         cause);
}

void openToRead(QFile& file) {
    // Opening a pipe would wait for ever.
    if (!QFileInfo(file).isFile())
        fail("There is no such file.");
    if (!file.open(QIODevice::ReadOnly))
        fail("It could not be opened: {}.", file.errorString().toStdString());
}

} // namespace

Bundle::Bundle(const QString& path, std::stop_token stop) : zip_(nullptr, zip_discard), stop_(std::move(stop)) {
    const QFileInfo info(path);
    if (info.isDir()) {
        top_ = info.absoluteFilePath();
        return;
    }
    QFile file(path);
    openToRead(file);
    if (const QByteArray start = file.read(4); start == "PK\3\4" || start == "PK\5\6") {
        openZip(path);
        return;
    }
    top_ = info.absolutePath();
    chosenFile_ = info.fileName();
}

void Bundle::openZip(const QString& path) {
    int code = 0;
    zip_.reset(zip_open(QFile::encodeName(path).constData(), ZIP_RDONLY, &code));
    if (!zip_)
        refuseZip("its list of files cannot be read");
    const auto count = static_cast<quint64>(zip_get_num_entries(zip_.get(), 0));
    limits::check("It", count, mostEntries, "files");
    for (quint64 index = 0, unpacked = 0; index < count; ++index) {
        zip_stat_t status;
        if (zip_stat_index(zip_.get(), index, 0, &status) != 0)
            refuseZip(zip_strerror(zip_.get()));
        limits::check("It", unpacked += std::min<quint64>(status.size, mostUnpackedBytes + 1), mostUnpackedBytes,
                      "bytes when unpacked");
        // Some programs on Windows write backslashes, and macOS adds files of its own.
        const QString name = u'/' + QString::fromUtf8(status.name).replace(u'\\', u'/');
        const QString clean = QDir::cleanPath(name);
        if (!name.endsWith(u'/') && !clean.startsWith("/__MACOSX/") && !clean.section(u'/', -1).startsWith(u'.'))
            entries_.insert(clean, {index, static_cast<qint64>(status.size)});
    }
    if (entries_.isEmpty())
        return;
    const QString& first = entries_.firstKey();
    const qsizetype shared = std::ranges::mismatch(first, entries_.lastKey()).in1 - first.begin();
    top_ = first.left(first.left(shared).lastIndexOf(u'/'));
}

QString Bundle::fullPath(const QString& path) const {
    return QDir::cleanPath(top_.endsWith(u'/') ? top_ + path : top_ + u'/' + path);
}

QStringList Bundle::namesIn(const QString& folder, bool ofFolders) const {
    QStringList names;
    QString full = fullPath(folder);
    if (!zip_) {
        // A link to a folder could lead in a circle.
        names = QDir(full).entryList(ofFolders ? QDir::Dirs | QDir::NoDotAndDotDot | QDir::NoSymLinks : QDir::Files,
                                     QDir::Name);
    } else {
        if (!full.endsWith(u'/'))
            full += u'/';
        for (auto entry = entries_.lowerBound(full); entry != entries_.end() && entry.key().startsWith(full); ++entry) {
            const qsizetype slash = entry.key().indexOf(u'/', full.size());
            const QString name = entry.key().left(slash).sliced(full.size());
            if ((slash >= 0) == ofFolders && !name.startsWith(u'.') && !names.endsWith(name))
                names << name;
        }
    }
    if (!folder.isEmpty())
        for (QString& name : names)
            name.prepend(folder + u'/');
    return names;
}

QStringList Bundle::filesIn(const QString& folder) const {
    return namesIn(folder, false);
}

QStringList Bundle::foldersIn(const QString& folder) const {
    return namesIn(folder, true);
}

QStringList Bundle::filesBelow(const QString& folder, int levels) const {
    QStringList files = filesIn(folder);
    if (levels > 0)
        for (const QString& inner : foldersIn(folder))
            files += filesBelow(inner, levels - 1);
    return files;
}

bool Bundle::has(const QString& file) const {
    return zip_ ? entries_.contains(fullPath(file)) : QFileInfo(fullPath(file)).isFile();
}

qint64 Bundle::sizeOf(const QString& file) const {
    return zip_ ? entries_.value(fullPath(file)).size : QFileInfo(fullPath(file)).size();
}

void Bundle::stream(const QString& file, const std::function<bool(QByteArrayView)>& take) const {
    QFile plain(fullPath(file));
    std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> packed(nullptr, zip_fclose);
    if (!has(file))
        fail("There is no such file.");
    if (zip_) {
        packed.reset(zip_fopen_index(zip_.get(), entries_.value(fullPath(file)).index, 0));
        if (!packed)
            refuseZip(zip_strerror(zip_.get()));
    } else {
        openToRead(plain);
    }

    QByteArray piece(1 << 16, Qt::Uninitialized);
    for (qint64 left = sizeOf(file);;) {
        if (stop_.stop_requested())
            throw Cancelled();
        const qint64 count =
            zip_ ? zip_fread(packed.get(), piece.data(), piece.size()) : plain.read(piece.data(), piece.size());
        if (count < 0 && zip_)
            refuseZip(zip_file_strerror(packed.get()));
        if (count < 0)
            fail("It could not be read: {}.", plain.errorString().toStdString());
        // The limits go by the stated size.
        left -= count;
        if (left < 0)
            fail("It is longer than its stated size.");
        if (count == 0 || !take(QByteArrayView(piece).first(count)))
            return;
    }
}

QByteArray Bundle::read(const QString& file, qint64 mostBytes) const {
    if (sizeOf(file) > mostBytes)
        fail("It is too large: the limit is {} MB.", mostBytes / 1'000'000);
    QByteArray bytes;
    stream(file, [&](QByteArrayView piece) {
        bytes.append(piece);
        return true;
    });
    return bytes;
}

QString Bundle::startOf(const QString& file) const try {
    QByteArray start;
    stream(file, [&](QByteArrayView piece) { return start.append(piece).size() < (1 << 20); });
    return QStringDecoder(encodingOfJson(start))(start);
} catch (const Cancelled&) {
    throw;
} catch (const Error&) {
    return {};
}

} // namespace parlor::app
