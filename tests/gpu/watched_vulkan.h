#pragma once

#include <string>

/// Stands between Parlor and Vulkan's loader. It turns the validation layers on, and makes calls fail on request.
namespace parlor::test {

enum class Fault {
    None,
    Loss,           ///< Of the device, at a submission.
    NoMemory,       ///< From that allocation on.
    WrongResults,   ///< Each dispatch does only a part of its work.
    OneWrongResult, ///< Only the next one does.
    Crash,          ///< At a submission. The variable PARLOR_TEST_CRASH asks for it too.
};

/// After that many more calls of its kind have gone well.
void injectFault(Fault fault, int after = 0);
bool hasFaultStruck();

/// What the layers have objected to since the last call.
std::string takeComplaints();

} // namespace parlor::test
