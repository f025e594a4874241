#include "engine/session/model_checks.h"

#include "engine/embedding/text_network.h"
#include "engine/formats/gguf.h"
#include "engine/formats/limits.h"
#include "engine/formats/listing.h"
#include "engine/formats/projectors.h"
#include "engine/formats/safetensors.h"
#include "engine/model/families/families.h"
#include "engine/model/loading/foreign_formats.h"

#include <nlohmann/json.hpp>

namespace parlor {
namespace {

/// Stands for a model with nothing but these settings, so that the code which loads models gives the answer.
Checkpoint standInWith(nlohmann::json settings) {
    Checkpoint checkpoint;
    checkpoint.path = "It";
    checkpoint.config = {std::move(settings), "It"};
    checkpoint.tensors.emplace("weights", StoredTensor());
    return checkpoint;
}

} // namespace

bool runsArchitecture(const std::string& architecture) try {
    readSpec(standInWith({{"general.architecture", architecture}}));
    return true;
} catch (const WrongKind&) {
    return false;
} catch (const Error&) {
    // A known family gets further, to the first setting that the stand-in lacks.
    return true;
}

bool embedsWithArchitecture(const std::string& architecture) {
    return isEmbeddingArchitecture(architecture);
}

bool isEmbeddingModel(const std::filesystem::path& model) try {
    return makesEmbeddings(openCheckpoint(model, Contents::TextOnly));
} catch (const Error&) {
    return false;
}

bool decodesWeightType(std::string_view name) {
    return weightTypeNamed(name).has_value();
}

void checkQuantization(std::string_view config) try {
    checkJson("It", config, limits::modelJson);
    readQuantization(standInWith(nlohmann::json::parse(config)));
} catch (const nlohmann::json::exception& error) {
    refuseJson("It", error);
}

std::optional<std::uint64_t> headerBytes(const std::filesystem::path& start, WeightsFormat format) {
    return format == WeightsFormat::Gguf ? ggufHeaderBytes(start) : safetensorsHeaderBytes(start);
}

std::filesystem::path firstPartOf(const std::filesystem::path& file) {
    return splitPart(file, 1).value_or(file);
}

bool mayBeProjectorOf(const std::string& projector, const std::string& model) {
    return projectorNameSuits(projector, model);
}

GgufLabel readLabel(const std::filesystem::path& file) {
    const Metadata keys = openCheckpoint(file, Contents::TextOnly).config;
    return {keys.get<std::string>("general.type", ""), keys.get<std::string>("general.architecture", "")};
}

} // namespace parlor
