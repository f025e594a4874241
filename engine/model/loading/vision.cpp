#include "engine/model/loading/vision.h"

#include "engine/formats/impostors.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

namespace parlor {
namespace {

bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

bool isVisionTensor(std::string_view name) {
    return name.starts_with("v.") || contains(name, "vision") || contains(name, "visual.");
}

std::string outerArchitecture(const Checkpoint& checkpoint) {
    const bool isGguf = checkpoint.format == Checkpoint::Format::Gguf;
    return checkpoint.config.get<std::string>(isGguf ? "general.architecture" : "model_type");
}

} // namespace

bool isTowerTensor(std::string_view name) {
    return isVisionTensor(name) || name.starts_with("a.") || name.starts_with("mm.") || contains(name, "audio") ||
           contains(name, "multi_modal_projector.") || contains(name, "connector.");
}

void refuseIfVisionModel(const Checkpoint& checkpoint) {
    const Metadata& config = checkpoint.config;
    const auto names = std::views::keys(checkpoint.tensors);
    if (!config.has("vision_config") && !config.has("image_size") && std::ranges::none_of(names, isVisionTensor))
        return;
    if (std::ranges::all_of(names, isTowerTensor))
        refuseAccessory(checkpoint.path, "holds a vision model alone, with no text model to chat with.");
    throw WrongKind(WrongKind::Kind::UnknownFamily, checkpoint.path,
                    fmt::format("is a vision model of the architecture \"{:.80}\", which Parlor cannot run.",
                                outerArchitecture(checkpoint)),
                    " Download a text model instead.");
}

void refuseIfVisionWrapper(const Checkpoint& checkpoint) {
    const auto inner = checkpoint.config.child("text_config").find<std::string>("model_type");
    const std::string outer = outerArchitecture(checkpoint);
    // These are known families, whose text models have other names.
    const bool isKnown = outer == "mistral3" || outer == "idefics3" || outer == "smolvlm" || outer == "lfm2_vl";
    if (inner && !inner->starts_with(outer) && !isKnown)
        refuseIfVisionModel(checkpoint);
}

} // namespace parlor
