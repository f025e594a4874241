#pragma once

#include "engine/session/embedder.h"

#include <QString>

namespace parlor::app {

/// What passages' vectors are compared with. Throws as Embedder::embed() does.
std::vector<float> questionVector(Embedder& embedder, const QString& question, const std::stop_token& stop = {});

} // namespace parlor::app
