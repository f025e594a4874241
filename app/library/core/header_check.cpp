#include "app/library/core/header_check.h"

#include "app/library/core/support.h"
#include "app/system/files.h"
#include "engine/session/model_checks.h"

#include <QCoreApplication>
#include <QDir>
#include <QTemporaryDir>

namespace parlor::app {
namespace {

struct HeaderCheck {
    Q_DECLARE_TR_FUNCTIONS(HeaderCheck)
};

/// What the engine needs in order to say what else a file is, such as a web page.
constexpr qint64 leastBytes = 256;

bool isGguf(const HubFile& file) {
    return file.path.endsWith(".gguf", Qt::CaseInsensitive);
}

/// How much of the file must arrive. Until the end of its header is known, that is all of it.
qint64 neededBytes(const FileStart& start) {
    if (!hasHeader(start.file) || !QFileInfo::exists(start.path))
        return start.file.size;
    const auto header =
        headerBytes(pathOf(start.path), isGguf(start.file) ? WeightsFormat::Gguf : WeightsFormat::Safetensors);
    return header ? std::min(std::max(static_cast<qint64>(*header), leastBytes), start.file.size) : start.file.size;
}

/// Writes the header into a sparse file of the full size, which takes no room for the weights.
void writeStandIn(const FileStart& start, const QString& path) {
    QFile arrived(start.path);
    if (!arrived.open(QIODevice::ReadOnly))
        refuse(HeaderCheck::tr("%1 cannot be read: %2.").arg(start.path, arrived.errorString()));
    const QByteArray header = arrived.read(neededBytes(start));
    QFile standIn(path);
    if (!standIn.open(QIODevice::WriteOnly | QIODevice::Unbuffered) || standIn.write(header) != header.size() ||
        !resizeWithHole(standIn, start.file.size))
        refuse(HeaderCheck::tr("%1 could not be written: %2.").arg(path, standIn.errorString()));
}

} // namespace

bool hasHeader(const HubFile& file) {
    return isGguf(file) || file.path.endsWith(".safetensors");
}

bool showsEnough(const FileStart& start) {
    return QFileInfo(start.path).size() >= neededBytes(start);
}

Verdict verdictOnHeaders(const QList<FileStart>& starts) {
    // The stand-ins go in the temporary folder, since the download's disk may lack sparse files, as exFAT does.
    const QTemporaryDir folder;
    if (!folder.isValid())
        refuse(HeaderCheck::tr("%1 could not be written: %2.").arg(QDir::tempPath(), folder.errorString()));
    for (const FileStart& start : starts)
        writeStandIn(start, folder.filePath(start.file.name()));
    const HubFile& first = starts.first().file;
    return askTheEngine(
        {.name = first.name(), .path = isGguf(first) ? folder.filePath(first.name()) : folder.path(), .source = {}});
}

} // namespace parlor::app
