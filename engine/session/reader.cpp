#include "engine/session/reader.h"

namespace parlor {

Reader::Reader(Engine::State& engine, Sequence& sequence, const Transcript& transcript)
    : engine_(engine), sequence_(sequence), transcript_(transcript) {
    if (engine.cluster)
        remote_.emplace(*engine.cluster, sequence.cache);
}

std::size_t Reader::batchFor(std::size_t promptTokens) const {
    return remote_ ? remote_->batchFor(promptTokens) : sequence_.cache.options().batch;
}

std::optional<std::span<float>> Reader::read(std::size_t count, std::size_t rows, const std::stop_token& stop) {
    const std::span<float> logits = logitRows(0, rows);
    if (!run({transcript_.unread().first(count), logits}, count == 1, stop))
        return std::nullopt;
    sequence_.cache.commit(count);
    return logits;
}

std::optional<std::span<float>> Reader::readWithDraft(std::span<const Token> draft, const std::stop_token& stop) {
    staged_.assign(1, transcript_.unread().front());
    staged_.insert(staged_.end(), draft.begin(), draft.end());
    if (!run({.tokens = staged_, .logits = logitRows(0, staged_.size()), .isDraft = !draft.empty()}, true, stop))
        return std::nullopt;
    agreed_ = 1;
    return logitRows(0, 1);
}

std::optional<std::span<float>> Reader::followDraft() {
    const auto unread = transcript_.unread();
    if (agreed_ > 0 && agreed_ < staged_.size() && unread.size() == agreed_ + 1 && unread.back() == staged_[agreed_])
        return logitRows(agreed_++, 1);
    settle();
    return std::nullopt;
}

void Reader::settle() {
    if (agreed_ > 0 && remote_)
        sequence_.cache.commit(std::exchange(agreed_, 0));
    else if (agreed_ > 0)
        commit(engine_.model, sequence_, engine_.workspace, std::exchange(agreed_, 0));
}

void Reader::finish() {
    if (engine_.cluster)
        withHosts([&] { engine_.cluster->finish(); });
}

bool Reader::run(Batch batch, bool decoding, const std::stop_token& stop) {
    batch.isLong = transcript_.isLong();
    if (remote_) {
        const int threads = decoding ? engine_.hostThreads.decoding : engine_.hostThreads.reading;
        const std::size_t logitRows = batch.logits.size() / engine_.model.spec.vocabulary;
        return withHosts([&] { return remote_->forward(batch, logitRows, threads, stop); });
    }
    engine_.workspace.setThreads(decoding ? engine_.decodingThreads : engine_.threads);
    const bool isDone = forward(engine_.model, sequence_, engine_.workspace, batch, stop);
    // Before the batch is committed, so that nothing made of other bytes reaches the cache.
    engine_.checkFiles();
    return isDone;
}

std::span<float> Reader::logitRows(std::size_t first, std::size_t count) {
    const std::size_t vocabulary = engine_.model.spec.vocabulary;
    logits_.resize(std::max(logits_.size(), (first + count) * vocabulary));
    return std::span(logits_).subspan(first * vocabulary, count * vocabulary);
}

} // namespace parlor
