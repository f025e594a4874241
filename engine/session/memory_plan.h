#pragma once

#include "engine/base/memory_need.h"
#include "engine/session/engine.h"

namespace parlor {

struct MemoryOptions {
    CacheType cache = CacheType::F16;
    int batch = 0; ///< As in SessionOptions.
    Quantization quantize = Quantization::None;
    const ModelFile* draft = nullptr;
    bool guesses = true; ///< Whether the model's own prediction head counts, where there is no draft.
    Quantization quantizeDraft = Quantization::Q8_0;
};

/// What a model takes in memory, and with what context it fits. It is a small value that keeps no file open, and any
/// thread may use it. A `context` of 0 is defaultContext().
class MemoryPlan {
public:
    explicit MemoryPlan(const ModelFile& file, const MemoryOptions& options = {});

    /// An engine with no session. If this does not fit, the model still runs, slowly and from the disk.
    MemoryNeed engine() const;
    /// One more session, once its cache is full.
    MemoryNeed session(int context) const;
    /// Both.
    MemoryNeed whole(int context) const;

    /// It follows the installed memory and not what is free, so that it is the same at each start.
    int defaultContext() const;
    /// The longest that is a sensible default where `bytes` are left for a cache.
    int contextWithin(std::uint64_t bytes) const;
    /// Throws an Error that says what is needed, unless a session's cache fits in `freeBytes`.
    void checkContext(int context, std::uint64_t freeBytes) const;

    struct Sizes;

private:
    std::shared_ptr<const Sizes> sizes_;
};

} // namespace parlor
