#pragma once

#include <cstddef>
#include <utility>

namespace parlor {

std::size_t pageBytes();

/// Zeroed, page-aligned memory that costs nothing until it is touched. Windows counts all of it against its page file.
class Pages {
public:
    enum class Use {
        Sparse, ///< Small pages, so that what is untouched stays free.
        Dense,  ///< Huge pages where the system has them, for fewer TLB misses.
    };

    Pages() = default;
    explicit Pages(std::size_t size, Use use = Use::Sparse);
    ~Pages();
    Pages(Pages&& other) noexcept : data_(std::exchange(other.data_, nullptr)), size_(std::exchange(other.size_, 0)) {}
    Pages& operator=(Pages&& other) noexcept {
        std::swap(data_, other.data_);
        std::swap(size_, other.size_);
        return *this;
    }

    template <typename T = std::byte>
    T* data() const {
        return static_cast<T*>(data_);
    }
    std::size_t size() const { return size_; }

private:
    void* data_ = nullptr;
    std::size_t size_ = 0;
};

} // namespace parlor
