#pragma once

#include "engine/session/engine.h"

namespace parlor::app {

/// The model's prediction head, beside its file or in the library; or else the library's smallest model with its
/// vocabulary, if that is small enough to save time. Any thread may call it.
std::optional<ModelFile> findDraft(const ModelFile& model);

} // namespace parlor::app
