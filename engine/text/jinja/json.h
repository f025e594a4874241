#pragma once

#include "engine/text/jinja/value.h"

#include <nlohmann/json_fwd.hpp>

namespace parlor::jinja {

/// Every string and key takes the given origin. Keys keep their order, as templates print them in it.
Value fromJson(const nlohmann::ordered_json& json, Origin origin);

/// Likewise from JSON text. Throws an Error that starts with `what` if the text is not JSON.
Value parseJson(std::string_view text, Origin origin, std::string_view what);

/// transformers' tojson filter, which is Python's json.dumps.
Value toJson(const Value& value, const Arguments& arguments);

} // namespace parlor::jinja
