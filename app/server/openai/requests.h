#pragma once

#include "app/server/request.h"

namespace parlor::server {

/// Throws an ApiError that names the field which is wrong, or which would change the result and is not supported.
Request parseRequest(Endpoint endpoint, std::string_view body);

} // namespace parlor::server
