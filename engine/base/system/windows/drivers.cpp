#include "engine/base/system/drivers.h"

#include "engine/base/system/driver_crashes.h"
#include "engine/base/system/windows/win32.h"

#include <dxgi.h>

#include <csignal>
#include <cstring>

namespace parlor {
namespace {

const DWORD mainThread = GetCurrentThreadId();
LPTOP_LEVEL_EXCEPTION_FILTER earlierFilter = nullptr;

// It takes no memory, as the heap may be what was broken.
void noteCrash() {
    const char* name = crashes::suspect(GetCurrentThreadId() == mainThread);
    if (name == nullptr)
        return;
    const win32::Handle file(
        CreateFileW(crashes::file(), FILE_APPEND_DATA, win32::shareAll, nullptr, OPEN_ALWAYS, 0, nullptr));
    DWORD written = 0;
    WriteFile(file.get(), name, std::strlen(name), &written, nullptr);
    WriteFile(file.get(), "\n", 1, &written, nullptr);
}

LONG WINAPI noteException(EXCEPTION_POINTERS* exception) {
    // One of our own C++ exceptions that nothing catches passes here too, on its way to abort().
    constexpr DWORD thrownByGcc = 0x20474343;
    if (exception->ExceptionRecord->ExceptionCode != thrownByGcc)
        noteCrash();
    return earlierFilter != nullptr ? earlierFilter(exception) : EXCEPTION_CONTINUE_SEARCH;
}

} // namespace

bool hasGpuHardware() {
    // Its adapters only emulate a GPU.
    constexpr UINT microsoft = 0x1414;
    IDXGIFactory1* factory = nullptr;
    if (FAILED(CreateDXGIFactory1(IID_PPV_ARGS(&factory))))
        return false;
    bool isFound = false;
    IDXGIAdapter1* adapter = nullptr;
    for (UINT index = 0; !isFound && SUCCEEDED(factory->EnumAdapters1(index, &adapter)); ++index) {
        DXGI_ADAPTER_DESC1 description{};
        isFound = SUCCEEDED(adapter->GetDesc1(&description)) && description.VendorId != microsoft;
        adapter->Release();
    }
    factory->Release();
    return isFound;
}

void crashes::installHandler() {
    earlierFilter = SetUnhandledExceptionFilter(noteException);
    std::signal(SIGABRT, [](int /*signal*/) { noteCrash(); });
}

} // namespace parlor
