#pragma once

#include "engine/cluster/messages.h"
#include "engine/formats/checkpoint.h"
#include "engine/model/forward.h"

#include <functional>
#include <map>

namespace parlor::cluster {

/// One rank's work: a range of layers, and their caches for each sequence. It knows nothing of how messages travel.
class Stage {
public:
    using Send = std::function<void(std::size_t rank, Message message)>;

    /// Passes `load` on and then loads its own share. Answers are sent to the first rank. Throws Cancelled on request.
    Stage(std::size_t rank, const Load& load, const Kernels& kernels, Send send, std::stop_token stop);

    /// Takes a Read, a Project or a Close.
    void handle(Message message);

private:
    bool isLast() const { return rank_ + 1 == ranks_; }
    int threadCount(int wanted) const;
    void loadShare(const Load& load);
    void read(Read& batch);
    void repeat(const CacheCall& call, Sequence& sequence);
    void project(Project& rows);
    void checkFiles() const;

    std::size_t rank_;
    std::size_t ranks_;
    Share share_;
    Send send_;
    std::stop_token stop_;
    int ownThreads_;
    Workspace workspace_;
    Checkpoint checkpoint_;
    std::vector<Pages> packedWeights_;
    Model model_;
    std::map<std::uint64_t, Sequence> sequences_;
};

} // namespace parlor::cluster
