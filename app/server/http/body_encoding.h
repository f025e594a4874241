#pragma once

#include "app/server/api_error.h"

namespace parlor::server {

/// Undoes a request's Content-Encoding. Throws an ApiError if that is unknown or broken, or the result is too large.
std::string decodeBody(std::string body, std::string encoding);

ApiError bodyTooLarge();

} // namespace parlor::server
