#pragma once

#include "engine/cluster/cluster.h"
#include "engine/decode/draft_costs.h"
#include "engine/decode/logit_rules.h"
#include "engine/formats/checkpoint.h"
#include "engine/model/model.h"
#include "engine/session/engine.h"
#include "engine/text/chat_format.h"

/// What this folder's sources share. It is no part of the engine's interface.
namespace parlor {

struct ModelFile::Contents {
    Checkpoint checkpoint;
    Model mapped; ///< With every matrix still in its file.
    std::uint64_t matrixBytes = 0;
    ModelInfo info;
    std::string identity; ///< Differs if any of the model's files does.

    std::optional<Tokenizer> tokenizer;
    std::optional<ChatFormat> chatFormat;
    std::string textError; ///< Why one of those two is missing.
    LogitRules logitRules;

    /// `batch` 0 is the engine's choice.
    CacheOptions cacheOptions(int context, int batch, CacheType type) const;

    MemoryNeed memoryNeed(const CacheOptions& options, const Contents* draft) const;
    int defaultContext(const Contents* draft) const;
    /// The default where hosts have this much room for a cache.
    int spreadContext(std::uint64_t room) const;

    /// Halves `longest` until its cache takes at most `bytes`, but not to a length too short for a chat.
    int contextWithin(std::uint64_t bytes, int longest, CacheType type) const;

    const Tokenizer& requireTokenizer() const;
    const ChatFormat& requireChatFormat() const;
};

struct Engine::State {
    /// 0 leaves it to each host.
    struct Threads {
        int reading = 0;
        int decoding = 0;
    };

    ModelFile file;
    const ModelFile::Contents& contents;
    ModelInfo info;
    Workspace workspace;
    std::vector<Pages> packedWeights = {};
    Model model = {};
    Quantization quantize = Quantization::None;
    int threads = 1;
    int decodingThreads = 1;

    std::shared_ptr<const ModelFile::Contents> draftContents = {};
    std::optional<Model> draft = {};
    DraftMeter draftMeter{};

    /// Throws FileChanged unless the weights that have been read so far were the model's, and the draft model's.
    void checkFiles() const;

    /// Set if the layers run in other processes. `model` then stays in its files, and the caches are hollow.
    std::unique_ptr<cluster::Cluster> cluster = nullptr;
    Threads hostThreads = {};

    // spreading.cpp
    void spread(const LoadOptions& options);
    void refuseIfSpread(const char* action) const;

    /// `context` 0 is the default, or less if memory is short. Throws an Error if the cache cannot fit in memory.
    CacheOptions affordableCache(int context, int batch, CacheType type) const;
};

/// Calls `work`, which may talk to the hosts, and gives its failure the type that the interface has for it.
template <typename Work>
auto withHosts(const Work& work) try {
    return work();
} catch (const cluster::Failed& failure) {
    throw HostLost(failure.what());
}

inline double secondsSince(std::chrono::steady_clock::time_point start) {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

} // namespace parlor
