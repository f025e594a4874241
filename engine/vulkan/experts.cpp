#include "engine/vulkan/product_kernels.h"
#include "engine/vulkan/vulkan_device.h"

#include <fmt/core.h>

namespace parlor::vulkan {

Tensor VulkanDevice::route(const Router& router, const Tensor& logits) {
    constexpr std::size_t mostExperts = 1024; // As in the shader.
    const RouterSpec& spec = router.spec;
    if (spec.experts > mostExperts)
        throw DeviceLost(
            fmt::format("A GPU routes among up to {} experts, and the model has {}.", mostExperts, spec.experts));
    const Tensor choices = makeTensor(logits.rows, 2 * spec.chosen);
    queue_.dispatch({Shader::Route}, {logits.rows},
                    RouteCall{.logits = addressOf(logits),
                              .choices = addressOf(choices),
                              .choiceBias = addressOf(router.choiceBias),
                              .expertScales = addressOf(router.expertScales),
                              .logitStride = logits.stride,
                              .choiceStride = choices.stride,
                              .experts = spec.experts,
                              .chosen = spec.chosen,
                              .groups = spec.groups,
                              .chosenGroups = spec.chosenGroups,
                              .groupLeaders = spec.groupLeaders,
                              .isSoftmax = spec.score == RouterSpec::Score::Softmax,
                              .normalizes = spec.normalizes,
                              .scale = spec.scale});
    return choices;
}

void VulkanDevice::mixExperts(std::span<const FeedForward> experts, const Tensor& choices, const Source& source,
                              const Target& target) {
    // Each choice is a row of a dispatch, which may have 65,535.
    constexpr std::size_t mostTokens = 512;
    const Scope scope(*this);
    const Tensor input = inputFor(source);
    for (std::size_t first = 0; first < input.rows; first += mostTokens) {
        const Interval tokens{first, std::min(first + mostTokens, input.rows)};
        mixSomeExperts(experts, choices.slice(tokens), input.slice(tokens),
                       {target.tensor.slice(tokens), target.accumulates});
    }
}

/// The host never learns the choices, so that it need not wait for them.
void VulkanDevice::mixSomeExperts(std::span<const FeedForward> experts, const Tensor& choices, const Tensor& input,
                                  const Target& target) {
    const Scope scope(*this);
    const std::size_t chosen = choices.width / 2;
    const std::size_t jobs = input.rows * chosen;
    // A tile pays once an expert has several jobs, on average.
    const bool isTiled = input.rows > mostThinTokens && jobs >= 4 * experts.size();
    const Tensor lists = isTiled ? makeTensor(experts.size(), 1 + input.rows) : choices;
    if (isTiled)
        queue_.dispatch(
            {Shader::ListJobs}, {experts.size()},
            ListCall{addressOf(choices), addressOf(lists), choices.stride, lists.stride, input.rows, chosen});

    const auto productOf = [&](Linear FeedForward::* which, const Tensor& from, bool overlaps = false) {
        const Linear& linear = experts.front().*which;
        const Tensor result = makeTensor(jobs, linear.rows());
        const Shader shader = isTiled ? tileShaderFor(linear.parts.front()) : Shader::ThinProduct;
        const Tensor rounded = roundedFor(shader, from);
        const ProductCall call{.matrices = tableOf(experts, which),
                               .inputs = addressOf(rounded),
                               .outputs = addressOf(result),
                               .choices = addressOf(lists),
                               .inputStride = rounded.stride / 4,
                               .outputStride = result.stride,
                               .choiceStride = lists.stride,
                               .chosen = chosen,
                               .jobsForInput = jobs / from.rows};
        if (overlaps && !isTiled)
            queue_.overlapNext();
        dispatchProduct(linear.parts.front(), result.width, ProductKind::Experts, shader, isTiled ? input.rows : jobs,
                        isTiled ? experts.size() : 1, call);
        if (input.rows > mostThinTokens)
            queue_.spend(operationsOf(linear) * static_cast<double>(jobs));
        return result;
    };
    const bool hasUp = !experts.front().up.parts.empty();
    // Sending a table is a command of its own, which no product may overlap.
    if (hasUp)
        tableOf(experts, &FeedForward::up);
    const Tensor gates = productOf(&FeedForward::gate, input);
    const Tensor units = hasUp ? productOf(&FeedForward::up, input, true) : gates;
    gate(experts.front().activation, hasUp ? gates : Tensor(), units);
    const Tensor results = productOf(&FeedForward::down, inputFor({units}));
    queue_.dispatch({Shader::SumExperts}, groupsOver(target.tensor),
                    SumCall{.results = addressOf(results),
                            .choices = addressOf(choices),
                            .outputs = addressOf(target.tensor),
                            .width = target.tensor.width,
                            .resultStride = results.stride,
                            .choiceStride = choices.stride,
                            .outputStride = target.tensor.stride,
                            .chosen = chosen,
                            .accumulates = target.accumulates});
}

} // namespace parlor::vulkan
