#pragma once

#include "app/server/exchange/exchange.h"

namespace parlor::server {

struct Vectors {
    std::string model;
    std::vector<std::vector<float>> vectors = {};
    int tokens = 0;
};

/// Has a text or a list of them embedded, with the body's `model`, `dimensions`, `input_type` and `truncate`, whose
/// default is `cuts`.
Vectors embed(Exchange& exchange, const Field& body, const Field& input, bool cuts);

} // namespace parlor::server
