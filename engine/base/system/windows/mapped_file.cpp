#include "engine/base/system/mapped_file.h"

#include "engine/base/fail.h"
#include "engine/base/system/pages.h"
#include "engine/base/system/read_fault_guard.h"
#include "engine/base/system/windows/win32.h"

#include <optional>

namespace parlor {
namespace {

LONG WINAPI answerReadFault(EXCEPTION_POINTERS* exception) {
    const EXCEPTION_RECORD& record = *exception->ExceptionRecord;
    // The second meets a thread that reads in the moment between the file's going and the zeros' coming.
    const bool isFault =
        record.ExceptionCode == EXCEPTION_IN_PAGE_ERROR || record.ExceptionCode == EXCEPTION_ACCESS_VIOLATION;
    if (!isFault || record.ExceptionInformation[0] != EXCEPTION_READ_FAULT)
        return EXCEPTION_CONTINUE_SEARCH;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const auto* address = reinterpret_cast<const std::byte*>(record.ExceptionInformation[1]);
    return ReadFaultGuard::zeroFileAt(address) ? EXCEPTION_CONTINUE_EXECUTION : EXCEPTION_CONTINUE_SEARCH;
}

} // namespace

void ReadFaultGuard::installHandler() {
    AddVectoredExceptionHandler(0, answerReadFault);
}

bool ReadFaultGuard::mapZerosOver(std::span<const std::byte> bytes) {
    auto* start = const_cast<std::byte*>(bytes.data());
    return UnmapViewOfFile(start) != 0 &&
           VirtualAlloc(start, bytes.size(), MEM_RESERVE | MEM_COMMIT, PAGE_READONLY) != nullptr;
}

struct MappedFile::Watch {
    win32::Handle file;
    std::string stamp;
    std::optional<ReadFaultGuard> guard;

    bool isLost() const { return guard && guard->hasFired(); }
};

MappedFile::MappedFile(std::filesystem::path path) : path_(std::move(path)), watch_(std::make_unique<Watch>()) {
    const auto refuse = [this] { fail("{} cannot be read: {}.", path_, win32::describeError()); };
    auto& [file, stamp, guard] = *watch_;
    // Writers are kept out, since Windows may not move a file's time until they close it.
    file = win32::openFile(path_, GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_DELETE, OPEN_EXISTING,
                           FILE_FLAG_BACKUP_SEMANTICS);
    if (!file)
        refuse();
    BY_HANDLE_FILE_INFORMATION status{};
    FILE_BASIC_INFO times{};
    const bool isOnDisk = GetFileType(file.get()) == FILE_TYPE_DISK;
    if (isOnDisk && (GetFileInformationByHandle(file.get(), &status) == 0 ||
                     GetFileInformationByHandleEx(file.get(), FileBasicInfo, &times, sizeof times) == 0))
        refuse();
    if (!isOnDisk || (status.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0)
        fail("{} is not an ordinary file.", path_);
    const std::size_t size = std::size_t{status.nFileSizeHigh} << 32 | status.nFileSizeLow;
    // FAT keeps no time of the last change.
    stamp = fmt::format("{}-{}.{}-{}-{}-{}", status.dwVolumeSerialNumber, status.nFileIndexHigh, status.nFileIndexLow,
                        size, times.LastWriteTime.QuadPart, times.ChangeTime.QuadPart);
    if (size == 0)
        return;
    const win32::Handle mapping(CreateFileMappingW(file.get(), nullptr, PAGE_READONLY, 0, 0, nullptr));
    const void* start = mapping ? MapViewOfFile(mapping.get(), FILE_MAP_READ, 0, 0, 0) : nullptr;
    if (start == nullptr)
        refuse();
    bytes_ = {static_cast<const std::byte*>(start), size};
    guard.emplace(bytes_);
}

MappedFile::~MappedFile() {
    const bool isZeros = watch_->isLost();
    // First, or it would answer for the next file to get these addresses.
    watch_.reset();
    if (isZeros)
        VirtualFree(const_cast<std::byte*>(bytes_.data()), 0, MEM_RELEASE);
    else if (!bytes_.empty())
        UnmapViewOfFile(bytes_.data());
}

std::string MappedFile::stamp() const {
    return watch_->stamp;
}

void MappedFile::checkUnchanged() const {
    if (watch_->isLost())
        throw FileChanged(fmt::format(
            "{} can no longer be read. Check that its disk is connected, and load the model again.", path_));
}

void MappedFile::preload(std::span<const std::byte> part) const {
    WIN32_MEMORY_RANGE_ENTRY range{const_cast<std::byte*>(part.data()), part.size()};
    // That only asks for large reads. Touching each page waits for them.
    PrefetchVirtualMemory(GetCurrentProcess(), 1, &range, 0);
    for (std::size_t offset = 0, step = pageBytes(); offset < part.size(); offset += step) [[maybe_unused]]
        const std::byte touched = *static_cast<const volatile std::byte*>(part.data() + offset);
}

void MappedFile::release(std::span<const std::byte> part) const {
    // On pages that are not locked, this takes them out of the working set.
    VirtualUnlock(const_cast<std::byte*>(part.data()), part.size());
}

} // namespace parlor
