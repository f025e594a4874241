#include "engine/session/sequence.h"

#include <utility>

namespace parlor {

Sequence::Sequence(const Pipeline& model, const CacheOptions& options, Sight* sight)
    : cache(model.makeCache(options)), transcript(cache, model.spec().longestShortSequence()),
      pictures(sight, transcript, options.type), model_(model) {}

std::size_t Sequence::batchFor(std::size_t promptTokens) const {
    return model_.bestBatch(promptTokens, cache.options().batch);
}

std::size_t Sequence::wholeBatch(std::size_t count) const {
    const std::size_t start = cache.length();
    if (model_.spec().pictureView != PictureView::Causal)
        for (const PictureSpan& span : transcript.pictures())
            if (span.position < start + count && start + count < span.positions().end)
                return (span.position > start ? span.position : span.positions().end) - start;
    return count;
}

SegmentPictures Sequence::picturesFor(std::size_t count) {
    const Interval positions{cache.length(), cache.length() + count};
    findRotaryPositions(transcript.pictures(), positions, rotaryPositions_);
    return {pictures.rowsAt(positions), rotaryPositions_};
}

Segment Sequence::planReading(std::size_t count, std::size_t rows) {
    return {.cache = &cache,
            .tokens = transcript.unread().first(count),
            .logits = logitRows(0, rows),
            .isLong = transcript.isLong(),
            .finalRows = finalRowsFor(count),
            .pictures = picturesFor(count)};
}

Segment Sequence::planDecoding(std::span<const Token> draft) {
    staged_.assign(1, transcript.unread().front());
    staged_.insert(staged_.end(), draft.begin(), draft.end());
    finalRows_.resize(finalRowsFor(1).size() * staged_.size());
    return {.cache = &cache,
            .tokens = staged_,
            .logits = logitRows(0, staged_.size()),
            .isDraft = !draft.empty(),
            .isLong = transcript.isLong(),
            .finalRows = finalRows_,
            .pictures = picturesFor(staged_.size())};
}

std::span<float> Sequence::accept(const Segment& segment) {
    if (!segment.isDraft) {
        commit(segment.tokens.size(), segment.finalRows);
        return segment.logits;
    }
    agreed_ = 1;
    return logitRows(0, 1);
}

std::optional<std::span<float>> Sequence::followDraft() {
    const auto unread = transcript.unread();
    if (agreed_ > 0 && agreed_ < staged_.size() && unread.size() == agreed_ + 1 && unread.back() == staged_[agreed_])
        return logitRows(agreed_++, 1);
    settle();
    return std::nullopt;
}

void Sequence::settle() {
    if (const std::size_t count = std::exchange(agreed_, 0); count > 0)
        commit(count, std::span(finalRows_).first(finalRows_.size() / staged_.size() * count));
}

void Sequence::commit(std::size_t count, std::span<const float> finalRows) {
    cache.commit(count);
    if (drafter)
        drafter->hear({cache.length() - count, cache.length()}, finalRows);
}

std::span<float> Sequence::finalRowsFor(std::size_t count) {
    const std::size_t wanted = drafter && isGuessing ? drafter->wantedRows() : 0;
    const std::size_t later = transcript.unread().size() - count;
    finalRows_.resize(std::min(count, wanted - std::min(wanted, later)) * model_.spec().width);
    return finalRows_;
}

std::span<float> Sequence::logitRows(std::size_t first, std::size_t count) {
    const std::size_t vocabulary = model_.spec().vocabulary;
    logits_.resize(std::max(logits_.size(), (first + count) * vocabulary));
    return std::span(logits_).subspan(first * vocabulary, count * vocabulary);
}

} // namespace parlor
