#include "engine/base/system/mapped_file.h"

#include "engine/base/fail.h"
#include "engine/base/system/read_fault_guard.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <optional>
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

struct sigaction earlierBusAction;

void answerBusError(int signal, siginfo_t* cause, void* /*context*/) {
    if (cause->si_code == BUS_ADRERR && ReadFaultGuard::zeroFileAt(static_cast<const std::byte*>(cause->si_addr)))
        return;
    sigaction(signal, &earlierBusAction, nullptr);
    raise(signal);
}

/// Advice is only a hint, so a kernel that refuses it changes nothing but speed.
void advise(std::span<const std::byte> file, std::span<const std::byte> part, int advice) {
    const auto intoPage = static_cast<std::size_t>((part.data() - file.data()) % sysconf(_SC_PAGESIZE));
    madvise(const_cast<std::byte*>(part.data() - intoPage), part.size() + intoPage, advice);
}

} // namespace

void ReadFaultGuard::installHandler() {
    struct sigaction action{};
    action.sa_sigaction = answerBusError;
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGBUS, &action, &earlierBusAction);
}

bool ReadFaultGuard::mapZerosOver(std::span<const std::byte> bytes) {
    return mmap(const_cast<std::byte*>(bytes.data()), bytes.size(), PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED,
                -1, 0) != MAP_FAILED;
}

struct MappedFile::Watch {
    Descriptor file{-1};
    struct stat opened{};
    std::optional<ReadFaultGuard> guard;
};

MappedFile::MappedFile(std::filesystem::path path) : path_(std::move(path)), watch_(std::make_unique<Watch>()) {
    const auto refuse = [this] { fail("{} cannot be read: {}.", path_, std::generic_category().message(errno)); };
    auto& [file, status, guard] = *watch_;
    // Without O_NONBLOCK, opening a pipe would wait for a writer.
    file.number = open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file.number < 0 || fstat(file.number, &status) != 0)
        refuse();
    if (!S_ISREG(status.st_mode))
        fail("{} is not an ordinary file.", path_);
    if (status.st_size == 0)
        return;
    const auto size = static_cast<std::size_t>(status.st_size);
    const void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.number, 0);
    if (start == MAP_FAILED)
        refuse();
    bytes_ = {static_cast<const std::byte*>(start), size};
    guard.emplace(bytes_);
}

MappedFile::~MappedFile() {
    // First, or it would answer for the next file to get these addresses.
    watch_.reset();
    if (!bytes_.empty())
        munmap(const_cast<std::byte*>(bytes_.data()), bytes_.size());
}

std::string MappedFile::stamp() const {
    // Unlike the time of modification, that of the last change cannot be set.
    const struct stat& opened = watch_->opened;
    return fmt::format("{}-{}-{}-{}.{}", opened.st_dev, opened.st_ino, opened.st_size, opened.st_ctim.tv_sec,
                       opened.st_ctim.tv_nsec);
}

void MappedFile::checkUnchanged() const {
    const auto& [file, opened, guard] = *watch_;
    struct stat now{};
    const bool isThere = fstat(file.number, &now) == 0;
    // A write moves the time before it changes a byte.
    if (isThere && (now.st_size != opened.st_size || now.st_mtim.tv_sec != opened.st_mtim.tv_sec ||
                    now.st_mtim.tv_nsec != opened.st_mtim.tv_nsec))
        throw FileChanged(fmt::format("{} was {} while it was in use, so the model must be loaded again.", path_,
                                      now.st_size < opened.st_size ? "cut short" : "changed"));
    if (!isThere || (guard && guard->hasFired()))
        throw FileChanged(fmt::format(
            "{} can no longer be read. Check that its disk is connected, and load the model again.", path_));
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
