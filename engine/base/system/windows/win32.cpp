#include "engine/base/system/windows/win32.h"

#include "engine/base/paths.h"

#include <io.h>
#include <sddl.h>

#include <array>

namespace parlor::win32 {

std::string describeError(DWORD code) {
    std::wstring text(1024, L'\0');
    text.resize(FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, nullptr, code, 0,
                               text.data(), text.size(), nullptr));
    text.erase(text.find_last_not_of(L". \r\n") + 1);
    return text.empty() ? fmt::format("error {}", code) : toUtf8(text);
}

std::wstring longPath(const std::filesystem::path& path) {
    std::wstring full(GetFullPathNameW(path.c_str(), 0, nullptr, nullptr), L'\0');
    const DWORD length = GetFullPathNameW(path.c_str(), full.size(), full.data(), nullptr);
    if (length == 0 || length >= full.size())
        return path;
    full.resize(length);
    if (full.starts_with(LR"(\\?\)") || full.starts_with(LR"(\\.\)"))
        return full;
    return full.starts_with(LR"(\\)") ? LR"(\\?\UNC)" + full.substr(1) : LR"(\\?\)" + full;
}

Handle openFile(const std::filesystem::path& path, DWORD access, DWORD sharing, DWORD disposition, DWORD flags) {
    SECURITY_ATTRIBUTES security{sizeof security, userAlone(), FALSE};
    const std::wstring name = longPath(path);
    HANDLE file = CreateFileW(name.c_str(), access, sharing, &security, disposition, flags, nullptr);
    return Handle(file == INVALID_HANDLE_VALUE ? nullptr : file);
}

int toDescriptor(Handle file) {
    return file ? _open_osfhandle(reinterpret_cast<std::intptr_t>(file.release()), 0) : -1;
}

HANDLE handleOf(int descriptor) {
    return reinterpret_cast<HANDLE>(_get_osfhandle(descriptor)); // NOLINT(performance-no-int-to-ptr)
}

PSECURITY_DESCRIPTOR userAlone() {
    static void* const only = []() -> void* {
        HANDLE opened = nullptr;
        OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &opened);
        const Handle token(opened);
        struct {
            TOKEN_USER user;
            std::array<BYTE, SECURITY_MAX_SID_SIZE> room;
        } found{};
        DWORD size = 0;
        wchar_t* user = nullptr;
        if (GetTokenInformation(token.get(), TokenUser, &found, sizeof found, &size) == 0 ||
            ConvertSidToStringSidW(found.user.User.Sid, &user) == 0)
            return nullptr;
        const std::wstring rules = L"D:P(A;OICI;FA;;;SY)(A;OICI;FA;;;" + std::wstring(user) + L")";
        LocalFree(user);
        PSECURITY_DESCRIPTOR descriptor = nullptr;
        ConvertStringSecurityDescriptorToSecurityDescriptorW(rules.c_str(), SDDL_REVISION_1, &descriptor, nullptr);
        return descriptor;
    }();
    return only;
}

} // namespace parlor::win32
