#pragma once

#include "engine/text/message.h"

namespace parlor::cli {

/// A message of the user's that holds the files as the window puts them before its text. With `takesPipe`, whatever is
/// piped in comes last. What was left out is said on standard error.
Message attachedMessage(const std::vector<std::string>& files, bool takesPipe);

} // namespace parlor::cli
