#pragma once

#include "app/scheduler/file_identities.h"
#include "engine/session/embedder.h"

#include <list>

namespace parlor::app {

/// The embedding models that the API's requests have named. Two stay loaded, since a search takes turns between one
/// that embeds and one that ranks.
class Embedders {
public:
    /// Loads it if need be, or if its file has been replaced. Throws NoRoomForGuest, or an Error if it does not run.
    Embedder& get(const std::filesystem::path& path, const EmbedderOptions& options, std::uint64_t freeBytes);

    bool isEmpty() const { return loaded_.empty(); }
    void clear() { loaded_.clear(); }

private:
    struct Loaded {
        std::filesystem::path path;
        FileIdentities identities;
        std::unique_ptr<Embedder> embedder;
    };

    std::list<Loaded> loaded_; ///< The one that was used last is first.
};

} // namespace parlor::app
