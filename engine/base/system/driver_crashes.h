#pragma once

#include <filesystem>

/// Between drivers.cpp and each system's own.
namespace parlor::crashes {

/// Called once.
void installHandler();

/// For the handler: the name of the DriverCall that a crash of this thread is put down to, or null.
const char* suspect(bool isMainThread);
const std::filesystem::path::value_type* file();

} // namespace parlor::crashes
