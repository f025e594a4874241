#pragma once

#include <string>
#include <vector>

namespace parlor::cli {

/// The files' texts as the window puts them before a message, or nothing. With `takesPipe`, whatever is piped in comes
/// last. What was left out is said on standard error.
std::string attachedText(const std::vector<std::string>& files, bool takesPipe);

} // namespace parlor::cli
