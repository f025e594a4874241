#include "engine/formats/limits.h"

#include "engine/base/fail.h"

namespace parlor::limits {

void refuse(std::string_view subject, std::uint64_t most, std::string_view things) {
    fail("{} has more than {} {}, which is Parlor's limit.", subject, most, things);
}

} // namespace parlor::limits
