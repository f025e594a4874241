#pragma once

#include "engine/formats/wrong_kind.h"

#include <cstdint>
#include <optional>

/// What the engine can tell of a model that ModelFile cannot open: one that is known only by its description, is still
/// arriving, or has been refused.
namespace parlor {

/// By GGUF's name for it, or by transformers' model_type.
bool runsArchitecture(const std::string& architecture);

/// Likewise for a model that makes embeddings.
bool embedsWithArchitecture(const std::string& architecture);

/// By its settings alone, whether or not it runs. False for what cannot be opened.
bool isEmbeddingModel(const std::filesystem::path& model);

/// Such as "Q4_K".
bool decodesWeightType(std::string_view name);

/// Takes the text of a config.json. Throws an Error that names a quantisation which the engine does not read.
void checkQuantization(std::string_view config);

enum class WeightsFormat { Gguf, Safetensors };

/// How many of a file's first bytes ModelFile needs in order to judge it. Empty while too few are there to tell.
std::optional<std::uint64_t> headerBytes(const std::filesystem::path& start, WeightsFormat format);

/// By its name alone. A file that is no part of a split model is its own first part.
std::filesystem::path firstPartOf(const std::filesystem::path& file);

/// Whether the engine would pair files of these names.
bool mayBeProjectorOf(const std::string& projector, const std::string& model);

/// What a GGUF file calls itself. Either may be empty.
struct GgufLabel {
    std::string type; ///< Such as "model" or "imatrix".
    std::string architecture;
};

/// Throws WrongKind for an adapter or an image projector, and an Error if the header cannot be read.
GgufLabel readLabel(const std::filesystem::path& file);

} // namespace parlor
