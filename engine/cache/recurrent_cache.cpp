#include "engine/cache/recurrent_cache.h"

#include <algorithm>

namespace parlor {

void RecurrentCache::commit(std::size_t end) {
    before_.swap(after_);
    length_ = end;
}

bool RecurrentCache::canRewind(std::size_t length) const {
    return length == length_ || length == 0 || snapshots_.contains(length);
}

void RecurrentCache::rewind(std::size_t length) {
    if (length == length_)
        return;
    if (length == 0)
        std::ranges::fill(before_, 0.0F);
    else
        before_ = snapshots_.at(length);
    length_ = length;
}

void RecurrentCache::listBlocks(std::size_t /*length*/, std::vector<Block>& blocks) {
    blocks.push_back({std::as_writable_bytes(std::span(before_))});
    for (auto& [taken, state] : snapshots_)
        blocks.push_back({std::as_writable_bytes(std::span(state))});
}

} // namespace parlor
