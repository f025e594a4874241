#pragma once

#include "engine/base/error.h"
#include "engine/base/paths.h"

#include <fmt/core.h>

#include <utility>

namespace parlor {

/// Throws an Error with this message.
template <typename... Args>
[[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) {
    throw Error(fmt::format(message, std::forward<Args>(args)...));
}

} // namespace parlor
