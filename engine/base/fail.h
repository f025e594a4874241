#pragma once

#include "engine/base/error.h"

#include <fmt/core.h>

#include <utility>

namespace parlor {

template <typename... Args>
[[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) {
    throw Error(fmt::format(message, std::forward<Args>(args)...));
}

} // namespace parlor
