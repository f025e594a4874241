#pragma once

#include <QString>

#include <filesystem>

namespace parlor::app {

/// Where the chats' caches are saved: a file for each chat and model, within a limit on their sum.
class CacheFolder {
public:
    /// Without a path, or with no room, nothing is saved.
    void setPath(const QString& path);
    void setLimit(std::uint64_t bytes);

    bool isUsable() const { return !path_.isEmpty() && limit_ > 0; }
    std::uint64_t limit() const { return limit_; }

    /// Makes the folder, if it has gone.
    std::filesystem::path fileFor(qint64 chatId, const std::filesystem::path& model) const;

    /// Deletes the files that were used longest ago, until the rest are within the limit.
    void trim() const;
    void forget(qint64 chatId) const;

    /// A file that may hold some of a draft has an empty one beside it, which says so after a restart too.
    static bool holdsUnsent(const std::filesystem::path& file);
    static void markUnsent(const std::filesystem::path& file);
    static void remove(const std::filesystem::path& file);
    /// For any model, these delete such files of the chat, or only their marks.
    void forgetUnsent(qint64 chatId) const;
    void keepUnsent(qint64 chatId) const;

private:
    QString path_;
    std::uint64_t limit_ = UINT64_MAX;
};

} // namespace parlor::app
