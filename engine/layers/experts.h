#pragma once

#include "engine/device/device.h"

#include <optional>

namespace parlor {

struct ExpertsSpec {
    RouterSpec router;
    std::size_t units = 0;       ///< The inner width of each expert.
    std::size_t sharedUnits = 0; ///< Of the expert that every token goes through; 0 for none.
    std::size_t latentWidth = 0; ///< Of what the routed experts read and write; 0 for the model's width.
    bool gatesShared = false;
    bool routerHasOwnNorm = false;     ///< And a learned scale for each expert.
    bool interleavesGateAndUp = false; ///< In a file's fused tensor.
};

/// A mixture of experts: each token goes through the few feed-forwards that a router picks.
struct Experts {
    /// Projections around the routed experts.
    struct Latent {
        Linear input;
        Linear output;
    };

    Router router;
    Linear routerLogits;
    std::optional<Norm> routerNorm;   ///< In place of the norm that the experts read through.
    std::vector<FeedForward> experts; ///< All with the same weight types.
    std::optional<Latent> latent;
    std::optional<FeedForward> shared;
    std::optional<Linear> sharedGate; ///< One row: the logit of the shared expert's weight.
    Device* home = nullptr;           ///< Of the routed experts, if that is not the layer's own device.

    void run(Device& device, const Source& source, const Target& target) const;

private:
    void mix(Device& device, const Tensor& choices, const Source& source, const Target& target) const;
};

} // namespace parlor
