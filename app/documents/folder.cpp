#include "app/documents/folder.h"

#include "app/documents/refusal.h"

#include <QDir>

namespace parlor::app {
namespace {

constexpr qsizetype mostAttachedFiles = 50;

bool holdsDependencies(const QFileInfo& folder) {
    return folder.fileName() == "node_modules" || folder.fileName() == "__pycache__" ||
           QDir(folder.filePath()).exists("pyvenv.cfg");
}

/// What Windows leaves in folders, and the lock that an office program keeps beside an open document. Windows does not
/// hide a name for its dot, but .env holds secrets there too.
bool isClutter(const QString& name) {
    return name.startsWith(u'.') || name.startsWith("~$") ||
           QStringList{"thumbs.db", "desktop.ini"}.contains(name, Qt::CaseInsensitive);
}

} // namespace

QList<FolderEntry> filesUnder(const QString& folder, qsizetype most, const std::stop_token& stop) {
    const QFileInfo root(QDir::cleanPath(QFileInfo(folder).absoluteFilePath()));
    QList<FolderEntry> files;
    QList<FolderEntry> waiting{{root, root.fileName()}};
    while (!waiting.isEmpty() && files.size() <= most) {
        if (stop.stop_requested())
            throw Cancelled();
        const FolderEntry next = waiting.takeLast();
        if (!next.file.isDir() || !next.file.isReadable()) {
            files << next;
            continue;
        }
        const QFileInfoList entries =
            QDir(next.file.filePath())
                .entryInfoList(QDir::Files | QDir::Dirs | QDir::NoDotAndDotDot, QDir::Name | QDir::Reversed);
        for (const QFileInfo& entry : entries)
            if (!isClutter(entry.fileName()) &&
                !(entry.isDir() && (entry.isSymLink() || entry.isJunction() || holdsDependencies(entry))))
                waiting << FolderEntry{entry, next.name + u'/' + entry.fileName()};
    }
    return files;
}

QList<FolderEntry> filesToAttach(const QString& folder) {
    QList<FolderEntry> files = filesUnder(folder, mostAttachedFiles);
    if (files.isEmpty())
        throw Refusal(Refusal::tr("It holds no files."));
    if (files.size() > mostAttachedFiles)
        throw Refusal(
            Refusal::tr("It holds more than %1 files. Add it to a project, which searches it for each question.")
                .arg(mostAttachedFiles));
    return files;
}

Attachments namedAfter(const FolderEntry& entry, Attachments attachments) {
    for (Attachment& attachment : attachments)
        attachment.name.prepend(entry.name.chopped(entry.file.fileName().size()));
    return attachments;
}

} // namespace parlor::app
