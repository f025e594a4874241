#include "engine/vulkan/caches.h"

namespace parlor::vulkan {

void GpuCache::apply(const CacheEdit& edit) try {
    endLoans();
    change(edit);
} catch (const DeviceLost&) { // NOLINT(bugprone-empty-catch): the Gpu remembers it.
}

void GpuCache::lend(Address start, std::size_t bytes, std::size_t count, BlockUse use, std::vector<Block>& blocks) {
    const std::span lent(loans_.emplace_back(Loan{start, std::vector<std::byte>(bytes * count), use}).bytes);
    if (use == BlockUse::Saving)
        queue_.receive({start, lent.size()}, lent);
    for (std::size_t block = 0; block < count; ++block)
        blocks.push_back({lent.subspan(block * bytes, bytes)});
}

void GpuCache::endLoans() {
    for (const Loan& loan : std::exchange(loans_, {}))
        if (loan.use == BlockUse::Filling)
            queue_.send(loan.bytes, {loan.start, loan.bytes.size()});
}

void GpuCache::grow(Memory& memory, std::size_t needed, std::size_t most) {
    const std::size_t held = memory ? memory->size : 0;
    if (needed <= held)
        return;
    Memory larger = queue_.gpu().allocate(std::min(std::max(needed, roundUp(held + held / 2, 4)), most));
    if (memory)
        queue_.copy(memory->address, larger->address, held);
    queue_.zero(larger->address + held, larger->size - held);
    memory = std::move(larger);
    // Every layer's cache grows with the same token, and the old ones must not all wait to be freed.
    if (constexpr std::size_t worthWaitingFor = 4 << 20; held > worthWaitingFor)
        queue_.finish();
}

GpuKeysAndValues::GpuKeysAndValues(Queue& queue, const KeyValueLayout& layout) : GpuCache(queue), layout_(layout) {}

std::size_t GpuKeysAndValues::wordsFor(WeightType type, std::size_t width) {
    return divideUp(width, runSize) * (type == WeightType::F32 ? 32 : type == WeightType::F16 ? 16 : 9);
}

Address GpuKeysAndValues::reach(std::size_t end) {
    constexpr std::size_t fewestPages = 4;
    endLoans();
    grow(memory_, std::min(std::max(divideUp(end, pageSlots), fewestPages) * pageBytes(), ringBytes()), ringBytes());
    return memory_->address;
}

void GpuKeysAndValues::listBlocks(const PagesInUse& pages, BlockUse use, std::vector<Block>& blocks) {
    const std::size_t count = pages.at(layout_.ring.capacity);
    lend(reach(count * pageSlots), pageBytes(), count, use, blocks);
    for (const auto& [length, snapshot] : snapshots_)
        for (const auto& [page, place] : snapshot.places)
            lend(snapshot.memory->address + place * pageBytes(), pageBytes(), 1, use, blocks);
}

void GpuKeysAndValues::change(const CacheEdit& edit) {
    using enum CacheEdit::Kind;
    const bool isThisRing = edit.ring == layout_.ring.capacity;
    if (edit.kind == SetSinks && layout_.keepsSinks) {
        layout_.ring.sinks = edit.range.end;
    } else if (edit.kind == SavePages && isThisRing) {
        save(edit.range, snapshots_[edit.snapshot]);
    } else if (edit.kind == RestorePages && isThisRing) {
        const Snapshot& snapshot = snapshots_[edit.snapshot];
        for (const auto& [page, place] : snapshot.places)
            queue_.copy(snapshot.memory->address + place * pageBytes(), memory_->address + page * pageBytes(),
                        pageBytes());
    } else if (edit.kind == Blank && isThisRing) {
        blank(edit.range);
    } else if (edit.kind == DropSnapshot) {
        snapshots_.erase(edit.snapshot);
    }
}

void GpuKeysAndValues::save(Interval pages, Snapshot& snapshot) {
    const Address ring = reach(pages.end * pageSlots);
    for (std::size_t page = pages.begin; page < pages.end; ++page) {
        grow(snapshot.memory, std::min((snapshot.places.size() + 1) * pageBytes(), ringBytes()), ringBytes());
        const std::size_t place = snapshot.places.try_emplace(page, snapshot.places.size()).first->second;
        queue_.copy(ring + page * pageBytes(), snapshot.memory->address + place * pageBytes(), pageBytes());
    }
}

void GpuKeysAndValues::blank(Interval positions) {
    const std::size_t slotBytes = slotWords() * sizeof(float);
    for (std::size_t position = positions.begin; position < positions.end;) {
        const std::size_t slot = layout_.ring.slotOf(position);
        const std::size_t count = std::min(positions.end - position, layout_.ring.slotCount - slot);
        queue_.zero(reach(slot + count) + slot * slotBytes, count * slotBytes);
        position += count;
    }
}

void GpuState::stage(const Tensor& inputs, bool isDraft, Replay replay) {
    endLoans();
    prepare();
    draft_ = {};
    if (!isDraft || inputs.rows == 0)
        return;
    const std::size_t bytes = ((inputs.rows - 1) * inputs.stride + inputs.width) * sizeof(float);
    grow(draftMemory_, bytes, bytes);
    queue_.copy(addressOf(inputs), draftMemory_->address, bytes);
    draft_ = {std::bit_cast<Buffer*>(draftMemory_->address), 0, inputs.rows, inputs.width, inputs.stride};
    replay_ = std::move(replay);
}

void GpuState::listBlocks(const PagesInUse& /*pages*/, BlockUse use, std::vector<Block>& blocks) {
    endLoans();
    prepare();
    lend(before(), bytes_, 1, use, blocks);
    for (const auto& [length, snapshot] : snapshots_)
        lend(snapshot->address, bytes_, 1, use, blocks);
}

/// Not in the constructor, so that a session can be made whatever has become of the device.
void GpuState::prepare() {
    queue_.gpu().check(VK_SUCCESS);
    grow(before_, bytes_, bytes_);
    grow(after_, bytes_, bytes_);
}

void GpuState::change(const CacheEdit& edit) {
    using enum CacheEdit::Kind;
    if (edit.kind == DropSnapshot)
        snapshots_.erase(edit.snapshot);
    if (edit.kind != Commit && edit.kind != SaveState && edit.kind != RestoreState)
        return;
    prepare();
    if (edit.kind == Commit) {
        if (const Tensor draft = std::exchange(draft_, {}); edit.range.size() < draft.rows)
            replay_(*this, draft.slice({0, edit.range.size()}));
        before_.swap(after_);
    } else if (edit.kind == SaveState) {
        queue_.copy(before(), (snapshots_[edit.snapshot] = queue_.gpu().allocate(bytes_))->address, bytes_);
    } else if (edit.snapshot == 0) {
        queue_.zero(before(), bytes_);
    } else {
        queue_.copy(snapshots_.at(edit.snapshot)->address, before(), bytes_);
    }
}

} // namespace parlor::vulkan
