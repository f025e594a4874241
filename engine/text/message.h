#pragma once

#include <string>

namespace parlor {

struct Message {
    std::string role; ///< "system", "user" or "assistant".
    std::string content;
    std::string thinking = {}; ///< What an assistant thought before its content.
};

} // namespace parlor
