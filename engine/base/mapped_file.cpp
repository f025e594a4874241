#include "engine/base/mapped_file.h"

#include "engine/base/fail.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

namespace parlor {
namespace {

struct Descriptor {
    int number;
    ~Descriptor() {
        if (number >= 0)
            close(number);
    }
};

/// Advice is only a hint, so a kernel that refuses it changes nothing but speed.
void advise(std::span<const std::byte> file, std::span<const std::byte> part, int advice) {
    const auto intoPage = static_cast<std::size_t>((part.data() - file.data()) % sysconf(_SC_PAGESIZE));
    madvise(const_cast<std::byte*>(part.data() - intoPage), part.size() + intoPage, advice);
}

} // namespace

MappedFile::MappedFile(std::filesystem::path path) : path_(std::move(path)) {
    const auto refuse = [this] {
        fail("{} cannot be read: {}.", path_.string(), std::generic_category().message(errno));
    };
    // Without O_NONBLOCK, opening a pipe would wait for a writer.
    const Descriptor file{open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
    struct stat status{};
    if (file.number < 0 || fstat(file.number, &status) != 0)
        refuse();
    if (!S_ISREG(status.st_mode))
        fail("{} is not an ordinary file.", path_.string());
    if (status.st_size == 0)
        return;
    const auto size = static_cast<std::size_t>(status.st_size);
    const void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.number, 0);
    if (start == MAP_FAILED)
        refuse();
    bytes_ = {static_cast<const std::byte*>(start), size};
}

MappedFile::~MappedFile() {
    if (!bytes_.empty())
        munmap(const_cast<std::byte*>(bytes_.data()), bytes_.size());
}

void MappedFile::preload(std::span<const std::byte> part) const {
    advise(bytes_, part, MADV_POPULATE_READ);
}

void MappedFile::release(std::span<const std::byte> part) const {
    // Reading a page maps its neighbours too, up to a huge page's worth, and they may have been released already.
    constexpr std::size_t margin = std::size_t{1} << 21;
    const auto offset = static_cast<std::size_t>(part.data() - bytes_.data());
    const std::size_t begin = offset - std::min(offset, margin);
    const std::size_t end = std::min(bytes_.size(), offset + part.size() + margin);
    advise(bytes_, bytes_.subspan(begin, end - begin), MADV_DONTNEED);
}

} // namespace parlor
