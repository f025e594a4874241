#pragma once

#include <filesystem>
#include <string>

/// GPUs' drivers run inside this process, and so can bring it down.
namespace parlor {

/// Whether the system shows a GPU at all. Asking Vulkan or OpenGL would load Mesa's emulator, which is slow and large,
/// only to learn its name.
bool hasGpuHardware();

/// From now on, a crash during a DriverCall adds a line with that call's name to the file. Its folder must exist.
void noteDriverCrashesIn(const std::filesystem::path& file);

/// Lives for as long as a call into a driver does. So must its name.
class DriverCall {
public:
    explicit DriverCall(const std::string& name);
    ~DriverCall();
    DriverCall(const DriverCall&) = delete;
    DriverCall& operator=(const DriverCall&) = delete;
};

} // namespace parlor
