#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

namespace parlor::app {

/// Where the chats' caches are saved: a file for each chat and model, within a limit on their sum.
class CacheFolder {
public:
    /// Without a path, or with no room, nothing is saved.
    void setPath(std::filesystem::path path);
    void setLimit(std::uint64_t bytes);

    bool isUsable() const { return !path_.empty() && limit_ > 0; }

    /// Makes the folder, if it has gone.
    std::filesystem::path fileFor(std::int64_t chatId, const std::filesystem::path& model) const;
    /// The most that the file may take, within the limit and with some of the disk left for the chats themselves.
    std::uint64_t roomFor(const std::filesystem::path& file) const;

    /// Deletes the files that were used longest ago, until the rest are within the limit.
    void trim() const;
    void forget(std::int64_t chatId) const;

    /// A file that may hold some of an unsent message has an empty one beside it, which says so after a restart too.
    static bool holdsUnsent(const std::filesystem::path& file);
    static void markUnsent(const std::filesystem::path& file);
    static void remove(const std::filesystem::path& file);
    /// Deletes the chat's marked files, of every model.
    void forgetUnsent(std::int64_t chatId) const;
    /// Deletes only their marks.
    void keepUnsent(std::int64_t chatId) const;

private:
    std::vector<std::filesystem::path> files(const char* extension, std::optional<std::int64_t> chatId = {}) const;

    std::filesystem::path path_;
    std::uint64_t limit_ = UINT64_MAX;
};

} // namespace parlor::app
