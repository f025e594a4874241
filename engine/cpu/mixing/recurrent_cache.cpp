#include "engine/cpu/mixing/recurrent_cache.h"

#include <algorithm>

namespace parlor {

void RecurrentCache::stage(const Rows& inputs, bool isDraft, Replay replay) {
    draft_ = {};
    if (!isDraft)
        return;
    draftNumbers_.resize(inputs.tokens * inputs.width);
    inputs.copyTo(draftNumbers_);
    draft_ = {draftNumbers_.data(), inputs.tokens, inputs.width, inputs.width};
    replay_ = std::move(replay);
}

void RecurrentCache::apply(const CacheEdit& edit) {
    using enum CacheEdit::Kind;
    if (edit.kind == Commit)
        commit(edit.range.size());
    else if (edit.kind == SaveState)
        snapshots_[edit.snapshot] = before_;
    else if (edit.kind == RestoreState)
        restore(edit.snapshot);
    else if (edit.kind == DropSnapshot)
        snapshots_.erase(edit.snapshot);
}

void RecurrentCache::commit(std::size_t tokens) {
    if (tokens < draft_.tokens)
        replay_(*this, draft_.first(tokens));
    draft_ = {};
    before_.swap(after_);
}

void RecurrentCache::restore(std::size_t snapshot) {
    if (snapshot == 0 || before_.empty())
        std::ranges::fill(before_, 0.0F);
    else
        before_ = snapshots_.at(snapshot);
}

void RecurrentCache::listBlocks(const PagesInUse& /*pages*/, BlockUse /*use*/, std::vector<Block>& blocks) {
    blocks.push_back({std::as_writable_bytes(std::span(before_))});
    for (auto& [length, state] : snapshots_)
        blocks.push_back({std::as_writable_bytes(std::span(state))});
}

} // namespace parlor
