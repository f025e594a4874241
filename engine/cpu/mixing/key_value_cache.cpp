#include "engine/cpu/mixing/key_value_cache.h"

#include <algorithm>
#include <cstring>

namespace parlor {
namespace {

template <std::size_t Bytes>
void storeColumn(const std::byte* key, std::size_t width, std::byte* column) {
    for (std::size_t i = 0; i < width; ++i)
        std::memcpy(column + i * pageSlots * Bytes, key + i * Bytes, Bytes);
}

} // namespace

KeyValueCache::KeyValueCache(const KeyValueLayout& layout)
    : layout_(layout), keyBytes_(rowBytes(layout.type, layout.keyStride)),
      valueBytes_(rowBytes(layout.type, layout.valueStride)), memory_(layout.bytes()) {}

void KeyValueCache::store(std::size_t position, std::size_t head, const std::byte* key, const std::byte* value) {
    const std::size_t slot = layout_.ring.slotOf(position);
    std::byte* page = memory_.data() + keysAt(head, slot / pageSlots);
    if (!keysAreColumns())
        std::copy_n(key, keyBytes_, page + slot % pageSlots * keyBytes_);
    else if (layout_.type == WeightType::F16)
        storeColumn<2>(key, layout_.shape.keyWidth, page + slot % pageSlots * 2);
    else
        storeColumn<4>(key, layout_.shape.keyWidth, page + slot % pageSlots * 4);
    std::memcpy(memory_.data() + valuesAt(head, slot), value, valueBytes_);
}

void KeyValueCache::apply(const CacheEdit& edit) {
    using enum CacheEdit::Kind;
    const bool isThisRing = edit.ring == layout_.ring.capacity;
    if (edit.kind == SetSinks && layout_.keepsSinks)
        layout_.ring.sinks = edit.range.end;
    else if (edit.kind == SavePages && isThisRing)
        save(edit.range, snapshots_[edit.snapshot]);
    else if (edit.kind == RestorePages && isThisRing)
        restore(snapshots_[edit.snapshot]);
    else if (edit.kind == Blank && isThisRing)
        blank(edit.range);
    else if (edit.kind == DropSnapshot)
        snapshots_.erase(edit.snapshot);
}

void KeyValueCache::listBlocks(const PagesInUse& pages, BlockUse /*use*/, std::vector<Block>& blocks) {
    for (std::size_t page = 0; page < pages.at(layout_.ring.capacity); ++page)
        blocks.push_back(piecesOf(page));
    for (auto& [length, snapshot] : snapshots_)
        for (auto& [page, saved] : snapshot)
            blocks.push_back({saved});
}

Block KeyValueCache::piecesOf(std::size_t page) {
    Block pieces;
    for (std::size_t head = 0; head < layout_.shape.heads; ++head) {
        pieces.emplace_back(memory_.data() + keysAt(head, page), pageSlots * keyBytes_);
        pieces.emplace_back(memory_.data() + valuesAt(head, page * pageSlots), pageSlots * valueBytes_);
    }
    return pieces;
}

void KeyValueCache::save(Interval pages, SavedPages& snapshot) {
    for (std::size_t page = pages.begin; page < pages.end; ++page) {
        std::vector<std::byte> saved;
        saved.reserve(layout_.pageBytes());
        for (const auto piece : piecesOf(page))
            saved.insert(saved.end(), piece.begin(), piece.end());
        snapshot[page] = std::move(saved);
    }
}

void KeyValueCache::restore(const SavedPages& snapshot) {
    for (const auto& [page, saved] : snapshot) {
        const std::byte* from = saved.data();
        for (const auto piece : piecesOf(page)) {
            std::memcpy(piece.data(), from, piece.size());
            from += piece.size();
        }
    }
}

void KeyValueCache::blank(Interval positions) {
    const std::vector<std::byte> zeros(std::max(keyBytes_, valueBytes_));
    for (std::size_t position = positions.begin; position < positions.end; ++position)
        for (std::size_t head = 0; head < layout_.shape.heads; ++head)
            store(position, head, zeros.data(), zeros.data());
}

} // namespace parlor
