#pragma once

#include "engine/base/system/memory_lock.h"
#include "engine/cpu/cpu_device.h"
#include "engine/decode/logit_rules.h"
#include "engine/decode/sorted_vocabulary.h"
#include "engine/formats/checkpoint.h"
#include "engine/session/draft_plan.h"
#include "engine/session/memory_plan.h"
#include "engine/session/session.h"
#include "engine/session/sight.h"
#include "engine/stages/pipeline.h"
#include "engine/text/chat_format.h"
#include "engine/vulkan/vulkan.h"

#include <list>

/// What this folder's sources share. It is no part of the engine's interface.
namespace parlor {

namespace cluster {
class Cluster;
}

/// What the size of a model's caches depends on.
struct CacheSizes {
    std::vector<CacheShape> layers;
    std::size_t usualBatch = 0;
    std::size_t longestWhole = 0; ///< As in CacheOptions.

    /// `batch` 0 is the usual one.
    CacheOptions optionsFor(int context, int batch, CacheType type) const;
};

/// The size of the matrices that a model's products read, or a head's.
struct Bulk {
    std::uint64_t weights = 0;
    std::uint64_t bytes = 0;
    std::uint64_t active = 0; ///< The bytes that one token reads.
    std::uint64_t output = 0; ///< Those of them that give the logits.

    Bulk after(Quantization quantize) const;
};

struct ModelFile::Contents {
    Checkpoint checkpoint;
    ModelSpec spec;
    CacheSizes caches;
    Bulk bulk;
    std::optional<ModelSpec> headSpec; ///< Of its prediction head, which may be all that it holds.
    Bulk headBulk;
    ModelInfo info;
    std::string identity; ///< Differs if any of the model's files does.

    std::optional<Tokenizer> tokenizer;
    std::optional<ChatFormat> chatFormat;
    std::string textError; ///< Why one of those two is missing.
    LogitRules logitRules;
    std::optional<TowerFile> tower;

    const Tokenizer& requireTokenizer() const;
    const ChatFormat& requireChatFormat() const;
};

struct Footprint;

/// What keeps something on an engine's devices, and can make it again on others.
class Tenant {
public:
    Tenant() = default;
    virtual ~Tenant() = default;
    Tenant(const Tenant&) = delete;
    Tenant& operator=(const Tenant&) = delete;

    virtual void moveOut() = 0;
    /// The notice says why.
    virtual void moveIn(const std::string& notice) = 0;
};

struct Engine::State {
    State(const ModelFile& modelFile, const ModelFile::Contents& fileContents, const LoadOptions& options);

    ModelFile file;
    std::optional<ModelFile> draftFile;
    std::optional<DraftPlan> draftPlan;
    std::string chosenDraftName; ///< Empty unless the user chose the draft.
    const ModelFile::Contents& contents;
    ModelInfo info;
    Quantization quantize;
    /// As they were asked for: 0 leaves it to each stage.
    int readingThreads;
    int decodingThreads;

    CpuDevice cpu;
    std::unique_ptr<GpuDevice> gpu;
    std::optional<GpuShare> gpuShare;
    bool isGpuRequired = false;
    std::uint64_t gpuCacheRoom = 0; ///< Besides the computer's own memory.
    std::vector<std::unique_ptr<WeightStore>> weights;
    std::vector<MemoryLock::Part> heldMemory; ///< Where the weights lie, packed or mapped.
    std::uint64_t spareMemory = 0;            ///< Before loading, beyond what the weights and a session take.
    std::optional<MemoryLock> weightsLock;
    std::shared_ptr<cluster::Cluster> cluster; ///< Set if the model's layers run in other processes.
    Pipeline model{contents.spec};
    std::optional<Pipeline> draft;
    DraftMeter draftMeter;
    std::optional<Sight> sight;
    std::optional<SortedVocabulary> sortedVocabulary; ///< From the first reply that needs it.
    std::list<Tenant*> tenants;
    std::exception_ptr failure; ///< Set if the CPU could not take over from a GPU.

    MemoryPlan memoryPlan(CacheType type = CacheType::F16, int batch = 0) const;
    /// For each of `sequences`. Throws an Error if their caches cannot fit in memory.
    CacheOptions affordableCache(const SessionOptions& options, std::size_t sequences = 1) const;

    /// The one that was given; or else, if it fits, the model's own head or one that is found.
    void chooseDraft(const LoadOptions& options);

    /// How many rows may get logits in one call, without their taking much memory.
    std::size_t mostLogitRows() const;
    /// Runs a batch through the model, on the threads that suit it.
    bool run(std::span<const Segment> segments, const std::stop_token& stop = {});

    // loading.cpp
    void load(const LoadOptions& options);
    /// Loads the model on the CPU, where each session then reads its tokens again.
    void leaveGpu(const DeviceLost& lost);
    /// Leaves a notice if it cannot.
    void lockWeights();
    void loadOnCpu(const LoadOptions& options);
    void loadOnGpu(const LoadOptions& options, const GpuChoice& choice);
    Footprint footprintOnGpu(const LoadOptions& options) const;
    /// Notes whether that much of the weights has to stay on the disk, and returns how to store them.
    WeightStore::Options planStoring(const MemoryNeed& need, const LoadOptions& options);
    WeightStore& addStore(Device& device, WeightStore::Options options, std::uint64_t fileBytes);
    void addStage(Pipeline& pipeline, Device& device, const Checkpoint& checkpoint, Model part);
    /// With the drafter, which lies beside it.
    void addLastStage(Device& device, Model part, WeightStore::Options storing);
    void unload();

    // spreading.cpp
    void spread(const LoadOptions& options);
    void refuseIfSpread(const char* action) const;
    std::uint64_t roomForCaches() const;
};

inline double secondsSince(std::chrono::steady_clock::time_point start) {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

} // namespace parlor
