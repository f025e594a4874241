#include "engine/cluster/share_runner.h"

#include "engine/base/fail.h"
#include "engine/base/paths.h"
#include "engine/base/system/cores.h"
#include "engine/base/system/memory.h"
#include "engine/kernels/blas/openblas.h"
#include "engine/model/families/families.h"
#include "engine/model/loading/build_model.h"

#include <algorithm>

namespace parlor::cluster {

ShareRunner::ShareRunner(std::size_t rank, const Load& load, const Kernels& kernels, Send send, std::stop_token stop)
    : rank_(rank), ranks_(load.shares.size()), share_(load.shares.at(rank)), send_(std::move(send)),
      stop_(std::move(stop)), device_(kernels, load.threads, coreCounts().physical / share_.ranksOnHost) {
    if (!isLast())
        send_(rank_ + 1, load);
    stage_ = loadShare(load);
    trimHeap();
    send_(0, Loading{rank_, 1, true});
}

std::unique_ptr<DeviceStage> ShareRunner::loadShare(const Load& load) {
    openblas::check();
    checkpoint_ = openCheckpoint(pathFromUtf8(load.model));
    const auto report = [this, reported = 0.0](double fraction) mutable {
        if (fraction > reported + 0.02)
            send_(0, Loading{rank_, reported = fraction, false});
    };
    weights_ = device_.makeWeightStore({.fileBytes = share_.fileBytes,
                                        .quantize = load.quantize,
                                        .leaveMapped = !share_.fits,
                                        .onProgress = report,
                                        .stop = stop_});
    return std::make_unique<DeviceStage>(
        device_, checkpoint_,
        buildPart(checkpoint_, readSpec(checkpoint_), *weights_, share_.layers, share_.holdsOutput));
}

void ShareRunner::handle(Message message) {
    if (const auto* rows = std::get_if<Project>(&message)) {
        send_(0, Done{rows->serial, stage_->logitsOf(rows->numbers)});
        return;
    }
    auto* batch = std::get_if<Read>(&message);
    if (batch == nullptr)
        sequences_.erase(std::get<Close>(message).sequence);
    else if (share_.layers.size() > 0)
        read(*batch);

    // After the last layer, only the rows that need logits are left.
    if (!isLast())
        send_(rank_ + 1, std::move(message));
    else if (batch != nullptr && !batch->numbers.empty())
        send_(0, Project{batch->serial, std::move(batch->numbers)});
    else if (batch != nullptr)
        send_(0, Done{batch->serial});
}

void ShareRunner::check(const Read& batch) const {
    const ModelSpec& spec = stage_->spec();
    const auto isKnown = [&](Token token) { return static_cast<std::size_t>(token) < spec.vocabulary; };
    std::size_t rows = 0;
    bool fits = !batch.segments.empty();
    for (const ReadSegment& segment : batch.segments) {
        rows += segment.tokens.size();
        fits = fits && std::ranges::all_of(segment.tokens, isKnown) && segment.logitRows <= segment.tokens.size();
    }
    if (!fits || batch.numbers.size() != (share_.layers.begin > 0 ? rows * spec.width : 0))
        fail("A batch does not fit its copy of the model.");
}

void ShareRunner::read(Read& batch) {
    check(batch);
    std::vector<StagedSegment> segments;
    for (const ReadSegment& segment : batch.segments) {
        std::unique_ptr<CacheStore>& caches = sequences_[segment.sequence];
        if (!caches)
            caches = stage_->makeCaches(segment.cache);
        for (const CacheEdit& edit : segment.edits)
            caches->apply(edit);
        segments.push_back({caches.get(), segment.tokens, segment.position, segment.cache.capacity, segment.logitRows,
                            segment.isDraft, segment.isLong});
    }
    if (!stage_->run({.segments = segments, .threads = batch.threads}, batch.numbers, stop_))
        throw Cancelled();
}

} // namespace parlor::cluster
