#pragma once

#include "app/library/core/variants.h"

#include <optional>

/// Tells a model from the GGUF files that are published beside it: image projectors, prediction heads, drafts, adapters
/// and importance matrices. A model's own name may hold their words, as "Qwen-MTP-Q4_K_M.gguf" does.
namespace parlor::app {

/// Whether the name leaves no doubt.
bool namesAHelper(const QString& fileName);

/// Whether the file's name starts with a helper's word, or its folder is called one. A model's may too.
bool isPlacedAsHelper(const QString& path);

bool isHelperArchitecture(const QString& architecture);

/// Whether the header of a GGUF file on this computer says that it is a helper.
bool holdsAHelper(const QString& path);

/// Judges each of a repository's GGUF sets, which are still named by their paths, against the others.
void removeHelpers(QList<Variant>& sets, const QString& repository);

/// The smallest of a repository's files that is the prediction head of that model. Gemma 4 alone needs one.
std::optional<HubFile> headFor(const Variant& model, const QList<HubFile>& files);

/// The mmproj file that goes with a model, if its name is that of a family whose tower Parlor runs.
std::optional<HubFile> projectorFor(const Variant& model, const QList<HubFile>& files, const QString& repository);

} // namespace parlor::app
