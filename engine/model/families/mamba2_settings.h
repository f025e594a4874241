#pragma once

#include "engine/model/families/common.h"

namespace parlor::families {

/// What a family's config.json calls the sizes of its Mamba-2 layers.
struct Mamba2Names {
    std::string_view heads;
    std::string_view groups;
    std::string_view keyWidth;
    std::string_view taps;
    std::string_view activation;
};

/// `innerWidth` is that of all the heads' values together. GGUF has a key of its own for it.
Mamba2Spec readMamba2(const Config& config, const Mamba2Names& names, std::size_t innerWidth);

} // namespace parlor::families
