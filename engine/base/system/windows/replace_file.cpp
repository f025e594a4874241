#include "engine/base/system/replace_file.h"

#include "engine/base/fail.h"
#include "engine/base/system/windows/win32.h"

#include <aclapi.h>
#include <io.h>

#include <algorithm>
#include <cstring>
#include <random>
#include <utility>

namespace parlor {
namespace {

[[noreturn]] void refuseWriting(const std::filesystem::path& path, DWORD cause = GetLastError()) {
    fail("{} could not be written: {}.", path, win32::describeError(cause));
}

/// Empty on the few kinds of disk that cannot tell.
std::wstring behindLinks(HANDLE file) {
    std::wstring name(UNICODE_STRING_MAX_CHARS, L'\0');
    name.resize(GetFinalPathNameByHandleW(file, name.data(), name.size(), 0));
    return name;
}

/// Virus scanners and the search index hold a new file open for a moment, and it cannot be renamed meanwhile.
bool renameOver(const std::filesystem::path& from, const std::filesystem::path& to) {
    for (DWORD pause = 1;; pause *= 2) {
        if (MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH) != 0)
            return true;
        if (pause > 512 || (GetLastError() != ERROR_ACCESS_DENIED && GetLastError() != ERROR_SHARING_VIOLATION))
            return false;
        Sleep(pause);
    }
}

bool hasRules(const std::wstring& name, const ACL& wanted) {
    ACL* rules = nullptr;
    PSECURITY_DESCRIPTOR descriptor = nullptr;
    GetNamedSecurityInfoW(name.c_str(), SE_FILE_OBJECT, DACL_SECURITY_INFORMATION, nullptr, nullptr, &rules, nullptr,
                          &descriptor);
    // An inherited rule has a flag that ours lack.
    const bool isSame = rules != nullptr && rules->AceCount == wanted.AceCount && rules->AclSize >= wanted.AclSize &&
                        std::memcmp(rules + 1, &wanted + 1, wanted.AclSize - sizeof wanted) == 0;
    LocalFree(descriptor);
    return isSame;
}

} // namespace

FileReplacement::FileReplacement(std::filesystem::path path) : path_(std::move(path)) {
    // For writing, since renaming would get round a file's own protection.
    win32::Handle file = win32::openFile(path_, GENERIC_WRITE, win32::shareAll, OPEN_EXISTING);
    if (!file && GetLastError() != ERROR_FILE_NOT_FOUND)
        refuseWriting(path_);
    if (!file || GetFileType(file.get()) == FILE_TYPE_DISK) {
        if (file)
            target_ = behindLinks(file.get());
        if (target_.empty())
            target_ = win32::longPath(path_);
        const std::wstring& name = target_.native();
        temporary_ = name.substr(0, name.rfind(L'\\')) + LR"(\.parlor-)" + std::to_wstring(std::random_device()());
        file.reset();
        file = win32::openFile(temporary_, GENERIC_WRITE, 0, CREATE_NEW);
        if (!file)
            refuseWriting(path_);
    }
    descriptor_ = win32::toDescriptor(std::move(file));
}

FileReplacement::~FileReplacement() {
    if (descriptor_ >= 0)
        _close(descriptor_);
    if (!temporary_.empty())
        DeleteFileW(temporary_.c_str());
}

void FileReplacement::write(std::string_view bytes) {
    for (DWORD written = 0; !bytes.empty(); bytes.remove_prefix(written))
        if (WriteFile(win32::handleOf(descriptor_), bytes.data(), std::min(bytes.size(), win32::largestTransfer),
                      &written, nullptr) == 0)
            refuseWriting(path_);
}

void FileReplacement::commit() {
    if (temporary_.empty())
        return;
    if (FlushFileBuffers(win32::handleOf(descriptor_)) == 0)
        refuseWriting(path_);
    _close(std::exchange(descriptor_, -1));
    if (!renameOver(temporary_, target_))
        refuseWriting(path_);
    temporary_.clear();
}

void syncToDisk(const std::filesystem::path& path) {
    // NTFS logs changes to a folder's names, and Windows has no documented way to flush them.
    const DWORD attributes = GetFileAttributesW(win32::longPath(path).c_str());
    if (attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0)
        return;
    const win32::Handle file = win32::openFile(path, GENERIC_WRITE, win32::shareAll, OPEN_EXISTING);
    if (!file || FlushFileBuffers(file.get()) == 0)
        refuseWriting(path);
}

void keepPrivate(const std::filesystem::path& path) noexcept {
    BOOL isPresent = FALSE;
    BOOL isDefault = FALSE;
    ACL* rules = nullptr;
    std::wstring name = win32::longPath(path);
    // Setting a folder's rules goes through all that it holds.
    if (win32::userAlone() != nullptr &&
        GetSecurityDescriptorDacl(win32::userAlone(), &isPresent, &rules, &isDefault) != 0 && !hasRules(name, *rules))
        SetNamedSecurityInfoW(name.data(), SE_FILE_OBJECT,
                              DACL_SECURITY_INFORMATION | PROTECTED_DACL_SECURITY_INFORMATION, nullptr, nullptr, rules,
                              nullptr);
}

} // namespace parlor
