#pragma once

#include "engine/base/error.h"

#include <exception>
#include <string>

namespace parlor::server {

/// A failure as a client gets it: an HTTP status, and the fields of OpenAI's error object.
class ApiError : public Error {
public:
    ApiError(int httpStatus, const std::string& message, std::string errorCode = {}, std::string field = {})
        : Error(message), status(httpStatus), code(std::move(errorCode)), param(std::move(field)) {}

    /// The message follows the field's name.
    static ApiError invalid(const std::string& field, const std::string& message, std::string code = "invalid_value") {
        return {400, "'" + field + "' " + message, std::move(code), field};
    }

    static ApiError unsupported(const std::string& field, const std::string& reason = {}) {
        return invalid(field, reason.empty() ? "is not supported." : "is not supported. " + reason,
                       "unsupported_parameter");
    }

    int status;
    std::string code;
    std::string param;
};

/// What a client is told of whatever the work on its request has thrown.
ApiError apiErrorOf(const std::exception_ptr& thrown);

ApiError noModel();

} // namespace parlor::server
