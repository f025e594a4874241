#include "engine/base/system/process.h"

#include "engine/base/paths.h"
#include "engine/base/system/windows/win32.h"

#include <cstdlib>

namespace parlor {

std::filesystem::path thisProgram() {
    std::wstring name(UNICODE_STRING_MAX_CHARS, L'\0');
    name.resize(GetModuleFileNameW(nullptr, name.data(), name.size()));
    return name;
}

std::tm localTime(std::time_t time) {
    std::tm local{};
    localtime_s(&local, &time);
    return local;
}

std::string thisHostName() {
    std::wstring name(256, L'\0');
    DWORD size = name.size();
    return GetComputerNameExW(ComputerNameDnsHostname, name.data(), &size) != 0 ? toUtf8(name.substr(0, size)) : "";
}

// No process can replace itself here. This one waits for a copy, which a job ends if this one is killed.
void restartWithVariable(char** /*argv*/, const char* name, const char* value) {
    const win32::Handle job(CreateJobObjectW(nullptr, nullptr));
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
    // What the copy starts, such as a browser, stays out of the job.
    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK;
    SetInformationJobObject(job.get(), JobObjectExtendedLimitInformation, &limits, sizeof limits);

    STARTUPINFOW start{};
    GetStartupInfoW(&start);
    PROCESS_INFORMATION copy{};
    std::wstring command = GetCommandLineW();
    if (SetEnvironmentVariableA(name, value) == 0 ||
        CreateProcessW(thisProgram().c_str(), command.data(), nullptr, nullptr, TRUE, CREATE_SUSPENDED, nullptr,
                       nullptr, &start, &copy) == 0)
        return;
    AssignProcessToJobObject(job.get(), copy.hProcess);
    // Ctrl+C reaches both, and is the copy's to answer.
    SetConsoleCtrlHandler(nullptr, TRUE);
    ResumeThread(copy.hThread);
    WaitForSingleObject(copy.hProcess, INFINITE);
    DWORD status = EXIT_FAILURE;
    GetExitCodeProcess(copy.hProcess, &status);
    ExitProcess(status);
}

void keepFromChildren(std::uintptr_t socket) {
    SetHandleInformation(reinterpret_cast<HANDLE>(socket), HANDLE_FLAG_INHERIT, 0); // NOLINT(performance-no-int-to-ptr)
}

// That is the default here, and SO_REUSEADDR would also take a port that is in use.
void allowRecentPort(std::uintptr_t /*socket*/) {}

} // namespace parlor
