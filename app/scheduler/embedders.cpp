#include "app/scheduler/embedders.h"

#include "app/scheduler/guest_model.h"

#include <algorithm>

namespace parlor::app {
namespace {

constexpr std::size_t mostEmbedders = 2;

} // namespace

Embedder& Embedders::get(const std::filesystem::path& path, const EmbedderOptions& options, std::uint64_t freeBytes) {
    if (const auto found = std::ranges::find(loaded_, path, &Loaded::path); found != loaded_.end()) {
        try {
            found->identities.checkNotReplaced();
            found->embedder->setThreads(options.threads);
            loaded_.splice(loaded_.begin(), loaded_, found);
            return *found->embedder;
        } catch (const FileChanged&) {
            loaded_.erase(found);
        }
    }
    FileIdentities identities(path);
    const EmbedderFile file(path);
    if (const MemoryNeed need{.weights = file.info().weightBytes}; !need.fitsIn(freeBytes))
        throw NoRoomForGuest(file.info().name, need, freeBytes);
    if (loaded_.size() == mostEmbedders)
        loaded_.pop_back();
    loaded_.push_front({path, std::move(identities), std::make_unique<Embedder>(file, options)});
    return *loaded_.front().embedder;
}

} // namespace parlor::app
