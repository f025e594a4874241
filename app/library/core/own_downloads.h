#pragma once

#include "app/library/core/hub.h"

#include <QStringList>

#include <memory>

class QLockFile;

/// Parlor leaves a receipt in each folder that it downloads, and deletes nothing that a receipt does not name.
namespace parlor::app {

inline constexpr QLatin1StringView unfinishedSuffix(".partial");

struct OwnDownload {
    HubModel model;
    QString folder;
    QStringList files;
    qint64 bytes = 0; ///< When whole.
    bool finished = true;
    qint64 arrivedBytes = 0; ///< Of an unfinished one.

    /// What to open: the GGUF file (its first part), or the folder.
    QString modelPath() const;
};

std::optional<OwnDownload> readReceipt(const QString& folder);
void writeReceipt(const OwnDownload& download);

/// Keeps other processes from a download while it lives. `folder` is the finished one. Throws an Error if it is taken.
std::unique_ptr<QLockFile> lockDownload(const QString& folder);

/// Whether anything is at that path which no receipt names.
bool holdsOtherFiles(const QString& folder);

/// Leaves any file that the user has put beside them. Throws an Error that names a file which stays. The caller holds
/// the lock.
void deleteFilesOf(const OwnDownload& download);

/// Likewise, with the lock, and with the folders if nothing else is in them.
void deleteDownload(const OwnDownload& download);

} // namespace parlor::app
