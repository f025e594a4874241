#pragma once

#include <cstdint>
#include <filesystem>
#include <map>

namespace parlor::app {

/// Which files lie at a model's path. Take it before the model is loaded, so that no change goes unseen.
class FileIdentities {
public:
    explicit FileIdentities(const std::filesystem::path& model);

    /// Throws FileChanged if another file has taken the place of one of them. One that is gone does not count.
    void checkNotReplaced() const;

private:
    /// The device and the inode of each.
    std::map<std::filesystem::path, std::pair<std::uint64_t, std::uint64_t>> identities_;
};

} // namespace parlor::app
