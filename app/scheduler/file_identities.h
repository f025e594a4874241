#pragma once

#include "engine/base/system/file_identity.h"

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
    std::map<std::filesystem::path, FileIdentity> identities_;
};

} // namespace parlor::app
