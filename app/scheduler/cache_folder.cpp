#include "app/scheduler/cache_folder.h"

#include "engine/base/paths.h"
#include "engine/base/system/private_file.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <map>
#include <utility>

namespace parlor::app {
namespace {

namespace fs = std::filesystem;

constexpr const char* cacheExtension = ".cache";
constexpr const char* markExtension = ".unsent";
constexpr std::uint64_t diskReserve = 500'000'000;

fs::path markOf(fs::path file) {
    return file.replace_extension(markExtension);
}

std::uint64_t sizeOrZero(const fs::path& file) {
    std::error_code missing;
    const std::uint64_t size = fs::file_size(file, missing);
    return missing ? 0 : size;
}

} // namespace

void CacheFolder::setPath(fs::path path) {
    path_ = std::move(path);
    trim();
}

void CacheFolder::setLimit(std::uint64_t bytes) {
    if (std::exchange(limit_, bytes) > bytes)
        trim();
}

fs::path CacheFolder::fileFor(std::int64_t chatId, const fs::path& model) const {
    if (std::error_code error; fs::create_directories(path_, error))
        fs::permissions(path_, fs::perms::owner_all, error);
    // The name tells the models apart, or viewing a chat with another one loaded would drop its cache as stale.
    const std::string name = toUtf8(model);
    return path_ / fmt::format("{}-{:016x}{}", chatId, XXH3_64bits(name.data(), name.size()), cacheExtension);
}

std::uint64_t CacheFolder::roomFor(const fs::path& file) const {
    const std::uint64_t room = fs::space(path_).available + sizeOrZero(file);
    return std::min(limit_, room - std::min(room, diskReserve));
}

void CacheFolder::trim() const {
    std::multimap<fs::file_time_type, fs::path, std::greater<>> newestFirst;
    std::error_code gone;
    for (const fs::path& file : files(cacheExtension))
        newestFirst.emplace(fs::last_write_time(file, gone), file);
    std::uint64_t bytes = 0;
    for (const auto& [time, file] : newestFirst) {
        bytes += sizeOrZero(file);
        if (bytes > limit_)
            remove(file);
    }
}

void CacheFolder::forget(std::int64_t chatId) const {
    for (const fs::path& file : files(cacheExtension, chatId))
        remove(file);
}

bool CacheFolder::holdsUnsent(const fs::path& file) {
    std::error_code unreadable;
    return exists(markOf(file), unreadable);
}

void CacheFolder::markUnsent(const fs::path& file) {
    const PrivateFile mark(markOf(file));
}

void CacheFolder::remove(const fs::path& file) {
    std::error_code error;
    fs::remove(file, error);
    if (!error)
        fs::remove(markOf(file), error);
}

void CacheFolder::forgetUnsent(std::int64_t chatId) const {
    for (fs::path& mark : files(markExtension, chatId))
        remove(mark.replace_extension(cacheExtension));
}

void CacheFolder::keepUnsent(std::int64_t chatId) const {
    std::error_code readOnly;
    for (const fs::path& mark : files(markExtension, chatId))
        fs::remove(mark, readOnly);
}

std::vector<fs::path> CacheFolder::files(const char* extension, std::optional<std::int64_t> chatId) const {
    const std::string prefix = chatId ? fmt::format("{}-", *chatId) : "";
    std::vector<fs::path> found;
    std::error_code error;
    for (fs::directory_iterator entry(path_, error); !error && entry != fs::directory_iterator();
         entry.increment(error))
        if (const fs::path& file = entry->path();
            file.extension() == extension && toUtf8(file.filename()).starts_with(prefix))
            found.push_back(file);
    return found;
}

} // namespace parlor::app
