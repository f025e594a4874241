#include "engine/session/session_state.h"

#include <spdlog/spdlog.h>

namespace parlor {

std::string Session::State::cacheKey() const {
    const CacheOptions& options = cache.options();
    const auto& share = engine.gpuShare;
    return fmt::format("Parlor {}, layout {}; {}; {} kernels{}, quantisation {}; {} tokens of {} in batches of {}",
                       PARLOR_VERSION, cacheLayoutVersion, engine.contents.identity, engine.cpu.kernels().name,
                       share ? fmt::format(" and {} layers on a GPU", share->layers) : "",
                       static_cast<int>(engine.quantize), options.capacity, traits(options.type).name,
                       options.longestBatch());
}

bool Session::save(const std::filesystem::path& path, std::uint64_t mostBytes) try {
    State& state = *state_;
    state.engine.refuseIfSpread("saved with its cache");
    state.sequence.settle();
    // Unset for the call, so that the next one starts over after an exception.
    const auto revision = std::exchange(state.revisionBeingSaved, std::nullopt);
    const bool isOpen = state.file && state.file->path() == path && std::filesystem::exists(path);
    CacheFile& file = isOpen ? *state.file : state.file.emplace(path, state.cacheKey());
    if (!isOpen || revision != state.cache.revision()) {
        state.cache.endLoan();
        if (!state.hasRoomToLend(heldBytes()))
            throw Error("Too little memory is free to bring the cache from the GPU.");
        Outline outline;
        state.cache.describe(outline);
        state.transcript.describe(outline);
        file.beginWriting(std::move(outline), state.cache.blocks(BlockUse::Saving), mostBytes);
    }
    if (file.writeSome()) {
        state.file.reset();
        state.cache.endLoan();
        return true;
    }
    state.revisionBeingSaved = state.cache.revision();
    return false;
} catch (const Error&) {
    state_->cache.endLoan();
    throw;
}

bool Session::restore(const std::filesystem::path& path, const std::stop_token& stop) {
    State& state = *state_;
    state.engine.refuseIfSpread("given a saved cache");
    clear();
    state.file.reset();
    if (std::error_code unreadable; !std::filesystem::exists(path, unreadable) ||
                                    !state.hasRoomToLend(std::filesystem::file_size(path, unreadable)))
        return false;
    CacheFile file(path, state.cacheKey());
    try {
        if (std::optional<Outline> outline = file.outline()) {
            state.cache.adopt(*outline);
            state.transcript.adopt(*outline, state.engine.contents.spec.vocabulary);
            state.engine.cpu.setThreads(state.engine.readingThreads);
            if (file.read(state.cache.blocks(BlockUse::Filling), state.engine.cpu.pool(), stop)) {
                state.cache.endLoan();
                return true;
            }
        }
    } catch (const Error& error) {
        spdlog::warn("{}", error.what());
    }
    clear();
    return false;
}

void Session::copyFrom(Session& other) try {
    State& state = *state_;
    State& source = *other.state_;
    state.engine.refuseIfSpread("given a copy of a cache");
    if (&other == this || &state.engine != &source.engine || state.cacheKey() != source.cacheKey())
        throw Error("A cache can be copied only to another session of the same engine and options.");
    clear();
    if (!state.hasRoomToLend(2 * other.heldBytes()))
        return;
    source.sequence.settle();
    source.revisionBeingSaved.reset();
    Outline outline;
    source.cache.describe(outline);
    source.transcript.describe(outline);
    state.cache.adopt(outline);
    state.transcript.adopt(outline, state.engine.contents.spec.vocabulary);
    state.progress = source.progress;

    const std::vector<Block> from = source.cache.blocks(BlockUse::Saving);
    const std::vector<Block> to = state.cache.blocks(BlockUse::Filling);
    state.engine.cpu.setThreads(state.engine.readingThreads);
    state.engine.cpu.pool().forEach(from.size(), [&](std::size_t block, std::size_t /*worker*/) {
        for (std::size_t piece = 0; piece < from[block].size(); ++piece)
            std::ranges::copy(from[block][piece], to[block][piece].begin());
    });
    source.cache.endLoan();
    state.cache.endLoan();
} catch (const DeviceLost& lost) {
    // The other's cache is gone, so its copy is an empty one.
    state_->engine.leaveGpu(lost);
    clear();
}

} // namespace parlor
