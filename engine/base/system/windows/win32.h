#pragma once

#include <windows.h>

#include <filesystem>
#include <memory>
#include <string>

/// What the other files of this folder share.
namespace parlor::win32 {

inline constexpr DWORD shareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
/// The most that is given to one ReadFile() or WriteFile(), which count in 32 bits.
inline constexpr std::size_t largestTransfer = std::size_t{1} << 30;

struct HandleCloser {
    void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using Handle = std::unique_ptr<void, HandleCloser>;

/// In the user's language, as UTF-8, and with no full stop.
std::string describeError(DWORD code = GetLastError());

/// Absolute, and in the form that may be longer than 260 characters.
std::wstring longPath(const std::filesystem::path& path);

/// Null if it fails, with the cause in GetLastError(). A file that it makes is closed to other users.
Handle openFile(const std::filesystem::path& path, DWORD access, DWORD sharing, DWORD disposition, DWORD flags = 0);

/// The C library's descriptors stand for files in the headers that all systems share.
int toDescriptor(Handle file);
HANDLE handleOf(int descriptor);

/// Lets in this user and the system alone, also to all that a folder holds. Null if the user is unknown.
PSECURITY_DESCRIPTOR userAlone();

} // namespace parlor::win32
