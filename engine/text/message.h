#pragma once

#include <string>

namespace parlor {

struct Message {
    std::string role; ///< "system", "user" or "assistant".
    std::string content;
};

} // namespace parlor
