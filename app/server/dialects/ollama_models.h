#pragma once

#include "app/server/exchange/exchange.h"

/// Ollama's routes that describe the models.
namespace parlor::server {

void listTags(Exchange& exchange);
void listRunning(Exchange& exchange);
void showModel(Exchange& exchange);

} // namespace parlor::server
