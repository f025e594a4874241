#include "engine/cache/key_value_cache.h"

#include "engine/base/arithmetic.h"
#include "engine/kernels/kernels.h"

#include <algorithm>
#include <cstring>

namespace parlor {
namespace {

constexpr std::size_t pageSlots = KeyValueCache::pageSlots;

Ring ringFor(const KeyValueShape& shape, const CacheOptions& options) {
    const std::size_t capacity = shape.window > 0 ? std::min(shape.window, options.capacity) : options.capacity;
    return {.capacity = capacity, .slotCount = roundUp(capacity + options.batch - 1, pageSlots)};
}

std::size_t valueStrideOf(const KeyValueShape& shape, WeightType type) {
    return roundUp(shape.valueWidth, std::max(TileProduct::columnMultiple, traits(type).blockSize));
}

std::size_t keyStrideOf(const KeyValueShape& shape, WeightType type) {
    return roundUp(shape.keyWidth, traits(type).blockSize);
}

template <std::size_t Bytes>
void storeColumn(const std::byte* key, std::size_t width, std::byte* column) {
    for (std::size_t i = 0; i < width; ++i)
        std::memcpy(column + i * pageSlots * Bytes, key + i * Bytes, Bytes);
}

} // namespace

KeyValueCache::KeyValueCache(const KeyValueShape& shape, const CacheOptions& options)
    : shape_(shape), type_(options.type), keyBytes_(rowBytes(type_, keyStride())),
      valueBytes_(rowBytes(type_, valueStride())), isWindow_(shape.window > 0 && shape.window < options.capacity),
      isHollow_(options.isHollow), ring_(ringFor(shape, options)), memory_(bytesFor(shape, options)) {}

std::size_t KeyValueCache::bytesFor(const KeyValueShape& shape, const CacheOptions& options) {
    return shape.heads * ringFor(shape, options).slotCount *
           rowBytes(options.type, keyStrideOf(shape, options.type) + valueStrideOf(shape, options.type));
}

std::size_t KeyValueCache::keyStride() const {
    return keyStrideOf(shape_, type_);
}

std::size_t KeyValueCache::valueStride() const {
    return valueStrideOf(shape_, type_);
}

std::size_t KeyValueCache::keysAt(std::size_t head, std::size_t page) const {
    return (head * ring_.slotCount + page * pageSlots) * keyBytes_;
}

std::size_t KeyValueCache::valuesAt(std::size_t head, std::size_t slot) const {
    return keysAt(shape_.heads, 0) + (head * ring_.slotCount + slot) * valueBytes_;
}

void KeyValueCache::store(std::size_t token, std::size_t head, const std::byte* key, const std::byte* value) {
    if (token >= staged_.size() || head >= shape_.heads)
        std::terminate(); // A bug, on a pool thread that cannot throw.
    storeIn(ring_.slotOf(staged_.begin + token), head, key, value);
}

void KeyValueCache::storeIn(std::size_t slot, std::size_t head, const std::byte* key, const std::byte* value) {
    std::byte* page = memory_.data() + keysAt(head, slot / pageSlots);
    if (!keysAreColumns())
        std::copy_n(key, keyBytes_, page + slot % pageSlots * keyBytes_);
    else if (type_ == WeightType::F16)
        storeColumn<2>(key, shape_.keyWidth, page + slot % pageSlots * 2);
    else
        storeColumn<4>(key, shape_.keyWidth, page + slot % pageSlots * 4);
    std::memcpy(memory_.data() + valuesAt(head, slot), value, valueBytes_);
}

void KeyValueCache::setSinks(std::size_t sinks) {
    ring_.sinks = isWindow_ ? 0 : sinks;
}

void KeyValueCache::stage(Interval positions) {
    staged_ = positions;
    written_ = std::max(written_, positions.end);
    if (!snapshots_.empty())
        for (std::size_t position = std::max(positions.begin, ring_.slotCount); position < positions.end; ++position)
            savePage(ring_.slotOf(position) / pageSlots);
}

bool KeyValueCache::stillHolds(std::size_t length) const {
    return length <= ring_.sinks || ring_.oldestHeld(written_) <= ring_.recentSeenFrom(length).begin;
}

bool KeyValueCache::canRewind(std::size_t length) const {
    return stillHolds(length) || snapshots_.contains(length);
}

void KeyValueCache::rewind(std::size_t length) {
    staged_ = {};
    if (length <= ring_.sinks) {
        written_ = length;
    } else if (!stillHolds(length)) {
        const Snapshot& snapshot = snapshots_.at(length);
        for (const auto& [page, saved] : snapshot.pages)
            if (!isHollow_)
                forEachPiece(page, [from = saved.data()](std::byte* piece, std::size_t size) mutable {
                    std::memcpy(piece, from, size);
                    from += size;
                });
        written_ = snapshot.written;
    } else if (written_ > ring_.slotCount && !isHollow_) {
        blankBeyond(length); // Now, before a snapshot copies those pages.
    }
}

void KeyValueCache::takeSnapshot(std::size_t length) {
    snapshots_.try_emplace(length, Snapshot{.written = written_, .pages = {}});
}

std::size_t KeyValueCache::snapshotBytes() const {
    std::size_t pages = 0;
    for (const auto& [length, snapshot] : snapshots_)
        pages += snapshot.pages.size();
    return pages * pageBytes();
}

void KeyValueCache::describe(std::size_t length, Outline& outline) const {
    outline.put(worthSaving(length));
    for (const auto& [taken, snapshot] : snapshots_) {
        outline.put(snapshot.written);
        outline.put(snapshot.pages.size());
        for (const auto& [page, saved] : snapshot.pages)
            outline.put(page);
    }
}

void KeyValueCache::adopt(std::size_t /*length*/, Outline& outline) {
    written_ = outline.take();
    for (auto& [taken, snapshot] : snapshots_) {
        snapshot.written = outline.take();
        for (const std::size_t page : outline.takeList<std::size_t>(pageCount()))
            snapshot.pages[page].resize(pageBytes());
    }
}

void KeyValueCache::listBlocks(std::size_t length, std::vector<Block>& blocks) {
    blankBeyond(length);
    for (std::size_t page = 0; page < std::min(divideUp(worthSaving(length), pageSlots), pageCount()); ++page)
        forEachPiece(page, [&block = blocks.emplace_back()](std::byte* piece, std::size_t size) {
            block.emplace_back(piece, size);
        });
    for (auto& [taken, snapshot] : snapshots_)
        for (auto& [page, saved] : snapshot.pages)
            blocks.push_back({saved});
}

/// Pages are saved whole, and what was rewound, such as a draft that the user took back, must not go with them.
void KeyValueCache::blankBeyond(std::size_t length) {
    const std::vector<std::byte> zeros(std::max(keyBytes_, valueBytes_));
    const std::size_t end =
        written_ > ring_.slotCount ? written_ : std::min(roundUp(length, pageSlots), ring_.slotCount);
    for (std::size_t position = length; position < std::min(end, length + ring_.slotCount); ++position)
        for (std::size_t head = 0; head < shape_.heads; ++head)
            storeIn(ring_.slotOf(position), head, zeros.data(), zeros.data());
}

void KeyValueCache::savePage(std::size_t page) {
    for (auto& [length, snapshot] : snapshots_)
        if (auto& saved = snapshot.pages[page]; saved.empty() && !isHollow_)
            forEachPiece(page,
                         [&](std::byte* piece, std::size_t size) { saved.insert(saved.end(), piece, piece + size); });
}

template <typename Visit>
void KeyValueCache::forEachPiece(std::size_t page, Visit visit) {
    for (std::size_t head = 0; head < shape_.heads; ++head) {
        visit(memory_.data() + keysAt(head, page), pageSlots * keyBytes_);
        visit(memory_.data() + valuesAt(head, page * pageSlots), pageSlots * valueBytes_);
    }
}

} // namespace parlor
