#include "engine/cluster/stage.h"

#include "engine/base/fail.h"
#include "engine/base/system/cores.h"
#include "engine/base/system/memory.h"
#include "engine/kernels/blas/openblas.h"
#include "engine/model/families/families.h"
#include "engine/model/loading/build_model.h"
#include "engine/model/loading/packer.h"

#include <algorithm>

namespace parlor::cluster {

Stage::Stage(std::size_t rank, const Load& load, const Kernels& kernels, Send send, std::stop_token stop)
    : rank_(rank), ranks_(load.shares.size()), share_(load.shares.at(rank)), send_(std::move(send)),
      stop_(std::move(stop)), ownThreads_(coreCounts().physical / share_.ranksOnHost),
      workspace_(kernels, threadCount(load.threads)) {
    if (!isLast())
        send_(rank_ + 1, load);
    loadShare(load);
    send_(0, Loading{rank_, 1, true});
}

int Stage::threadCount(int wanted) const {
    return std::clamp(wanted > 0 ? wanted : ownThreads_, 1, ThreadPool::maxThreads);
}

void Stage::loadShare(const Load& load) {
    openblas::check();
    checkpoint_ = openCheckpoint(load.model);
    double reported = 0;
    const auto report = [&](double fraction) {
        if (fraction > reported + 0.02)
            send_(0, Loading{rank_, reported = fraction, false});
    };
    Packer packer(workspace_, {.fileBytes = share_.fileBytes,
                               .quantize = load.quantize,
                               .leaveMapped = !share_.fits,
                               .onProgress = report,
                               .stop = stop_});
    const auto place = [&](const Matrix& matrix, const MappedFile& from) { return packer.place(matrix, from); };
    model_ = buildPart(checkpoint_, readSpec(checkpoint_), place, share_.layers, share_.holdsOutput);
    packedWeights_ = packer.takeMemory();
    checkFiles();
    trimHeap();
}

void Stage::handle(Message message) {
    if (auto* rows = std::get_if<Project>(&message)) {
        project(*rows);
        return;
    }
    auto* batch = std::get_if<Read>(&message);
    if (batch == nullptr)
        sequences_.erase(std::get<Close>(message).sequence);
    else if (share_.layers.size() > 0)
        read(*batch);

    if (!isLast())
        send_(rank_ + 1, std::move(message));
    else if (batch != nullptr && batch->logitRows > 0)
        send_(0, Project{batch->serial, std::move(batch->numbers)});
    else if (batch != nullptr)
        send_(0, Done{batch->serial});
}

void Stage::read(Read& batch) {
    const auto isKnown = [&](Token token) { return static_cast<std::size_t>(token) < model_.spec.vocabulary; };
    if (!std::ranges::all_of(batch.tokens, isKnown) || batch.logitRows > batch.tokens.size() ||
        batch.numbers.size() != (share_.layers.begin > 0 ? batch.tokens.size() * model_.spec.width : 0))
        fail("A batch does not fit its copy of the model.");

    batch.cache.snapshotBytes = SIZE_MAX; // Parlor says which snapshots go.
    Sequence& sequence = sequences_.try_emplace(batch.sequence, model_, batch.cache).first->second;
    workspace_.setThreads(threadCount(batch.threads));
    for (const CacheCall& call : batch.calls)
        repeat(call, sequence);
    if (!forwardPart(model_, sequence, workspace_, {batch.tokens, {}, batch.isDraft, batch.isLong}, batch.logitRows,
                     batch.numbers, stop_))
        throw Cancelled();
    checkFiles();
}

void Stage::repeat(const CacheCall& call, Sequence& sequence) {
    Cache& cache = sequence.cache;
    switch (call.kind) {
    case CacheCall::Kind::SetSinks:
        return cache.setSinks(call.length);
    case CacheCall::Kind::Commit:
        return commit(model_, sequence, workspace_, call.length - cache.length());
    case CacheCall::Kind::Rewind:
        return cache.rewind(call.length);
    case CacheCall::Kind::TakeSnapshot:
        return cache.takeSnapshot(call.length);
    case CacheCall::Kind::DropSnapshot:
        return cache.dropSnapshot(call.length);
    }
}

void Stage::project(Project& rows) {
    const std::size_t width = model_.spec.width;
    const Rows hidden{rows.numbers.data(), rows.numbers.size() / width, width, width};
    std::vector<float> logits(hidden.tokens * model_.spec.vocabulary);
    computeLogits(model_, workspace_, hidden, logits);
    checkFiles();
    send_(0, Done{rows.serial, std::move(logits)});
}

void Stage::checkFiles() const {
    for (const auto& file : checkpoint_.files)
        file->checkUnchanged();
}

} // namespace parlor::cluster
