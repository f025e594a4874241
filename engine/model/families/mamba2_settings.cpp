#include "engine/model/families/mamba2_settings.h"

namespace parlor::families {

Mamba2Spec readMamba2(const Config& config, const Mamba2Names& names, std::size_t innerWidth) {
    if (config.isGguf())
        innerWidth = config.size("ssm.inner_size");
    const std::size_t heads = config.size(names.heads);
    const std::size_t groups = config.size(names.groups);
    if (innerWidth % heads != 0)
        config.refuse(names.heads, "which does not divide the width of a Mamba layer");
    if (heads % groups != 0)
        config.refuse(names.groups, "which does not divide the number of Mamba heads");
    if (const std::string activation = config.text(names.activation, "silu");
        activation != "silu" && activation != "swish")
        config.refuse(names.activation);
    // transformers applies this limit to a prompt and not to a reply. The published models have none.
    if (const auto limit = config.find<std::vector<double>>("time_step_limit");
        limit && (limit->size() != 2 || limit->front() > 0 || limit->back() < 1e9))
        config.refuse("time_step_limit");
    return {.heads = heads,
            .groups = groups,
            .keyWidth = config.size(names.keyWidth),
            .valueWidth = innerWidth / heads,
            .taps = config.size(names.taps)};
}

} // namespace parlor::families
