#pragma once

#include "engine/cluster/messages.h"
#include "engine/cpu/cpu_device.h"
#include "engine/stages/device_stage.h"

namespace parlor::cluster {

/// One rank's work: it runs a stage for its share of the layers, as messages ask. It knows nothing of how they travel.
class ShareRunner {
public:
    using Send = std::function<void(std::size_t rank, Message message)>;

    /// Passes `load` on and then loads its own share. Answers are sent to the first rank. Throws Cancelled on request.
    ShareRunner(std::size_t rank, const Load& load, const Kernels& kernels, Send send, std::stop_token stop);

    /// Takes a Read, a Project or a Close.
    void handle(Message message);

private:
    bool isLast() const { return rank_ + 1 == ranks_; }
    std::unique_ptr<DeviceStage> loadShare(const Load& load);
    void check(const Read& batch) const;
    void read(Read& batch);

    std::size_t rank_;
    std::size_t ranks_;
    Share share_;
    Send send_;
    std::stop_token stop_;
    CpuDevice device_;
    Checkpoint checkpoint_;
    std::unique_ptr<WeightStore> weights_;
    std::unique_ptr<DeviceStage> stage_;
    std::map<std::uint64_t, std::unique_ptr<CacheStore>> sequences_;
};

} // namespace parlor::cluster
