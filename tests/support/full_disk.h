#pragma once

#include <QString>

namespace parlor::test {

/// While one exists, the disk below a folder fills up: after `allowed` more calls of write, sync, resize or rename on
/// its files, from any thread or library of this process, each such call fails with ENOSPC. To fail at every point in
/// turn, count `allowed` up from 0 until `hasRefused()` stays false. The test must link parlor_full_disk.
class FullDisk {
public:
    explicit FullDisk(const QString& folder, int allowed = 0);
    ~FullDisk();
    FullDisk(const FullDisk&) = delete;
    FullDisk& operator=(const FullDisk&) = delete;

    bool hasRefused() const;
    /// Whether a file below the folder with this ending has been written to, but not synced since.
    bool hasUnsynced(const QString& ending) const;
};

} // namespace parlor::test
