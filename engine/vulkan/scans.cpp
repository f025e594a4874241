#include "engine/vulkan/caches.h"
#include "engine/vulkan/vulkan_device.h"

namespace parlor::vulkan {

Tensor VulkanDevice::convolve(const Convolution& convolution, const Tensor& inputs, Sequences sequences) {
    return advanceEach(sequences, inputs, inputs.width,
                       [this, &convolution](GpuState& state, const Tensor& own, const Tensor& outputs) {
                           convolveRows(convolution, own, outputs, state, 0, false);
                       });
}

Tensor VulkanDevice::scan(const GatedDeltaRule& rule, const Tensor& inputs, Sequences sequences) {
    const std::size_t width = rule.spec.valueHeads * rule.spec.valueWidth;
    const auto advance = [this, &rule, width](GpuState& state, const Tensor& own, const Tensor& outputs) {
        const GatedDeltaSpec& spec = rule.spec;
        const Tensor mixed = makeTensor(own.rows, spec.convolvedWidth());
        convolveRows(rule.convolution, own, mixed, state, spec.keyWidth * width, true);
        const std::size_t keys = spec.keyHeads * spec.keyWidth;
        scanRows({Shader::Scan, {spec.keyWidth, 1}}, {divideUp(spec.valueWidth, groupThreads), spec.valueHeads},
                 {.rates = addressOf(rule.decayRates),
                  .biases = addressOf(rule.decayBiases),
                  .valueWidth = spec.valueWidth,
                  .queriesAt = 0,
                  .keysAt = keys,
                  .valuesAt = 2 * keys,
                  .keyHeads = spec.keyHeads,
                  .keyHeadsRepeat = spec.keyHeadsRepeat},
                 mixed, own.columnsFrom(mixed.width + width), outputs, state);
    };
    const Tensor results = advanceEach(sequences, inputs, width, advance);
    scale({results, &rule.resultNorm}, 1, into(results));
    gate(Activation::Silu, inputs.columns(rule.spec.convolvedWidth(), width), results);
    return results;
}

Tensor VulkanDevice::scan(const SelectiveScan& weights, const Tensor& inputs, Sequences sequences) {
    const std::size_t width = weights.spec.innerWidth();
    const auto advance = [this, &weights, width](GpuState& state, const Tensor& own, const Tensor& outputs) {
        const Mamba2Spec& spec = weights.spec;
        const Tensor mixed = makeTensor(own.rows, spec.convolvedWidth());
        convolveRows(weights.convolution, own.columnsFrom(width), mixed, state, spec.keyWidth * width, true);
        scanRows({Shader::Scan, {spec.keyWidth, 0}}, {divideUp(spec.valueWidth, groupThreads), spec.heads},
                 {.rates = addressOf(weights.decayRates),
                  .biases = addressOf(weights.stepBiases),
                  .skips = addressOf(weights.skips),
                  .valueWidth = spec.valueWidth,
                  .queriesAt = width + spec.groups * spec.keyWidth,
                  .keysAt = width,
                  .valuesAt = 0,
                  .keyHeads = spec.groups},
                 mixed, own.columnsFrom(width + mixed.width), outputs, state);
    };
    const Tensor results = advanceEach(sequences, inputs, width, advance);
    gate(Activation::Silu, inputs.columns(0, width), results);
    return results;
}

Tensor VulkanDevice::advanceEach(Sequences sequences, const Tensor& inputs, std::size_t width, const Advance& advance) {
    const Tensor results = makeTensor(inputs.rows, width);
    for (const SequenceRows& rows : sequences) {
        const Scope scope(*this);
        auto& state = static_cast<GpuState&>(*rows.cache);
        state.stage(inputs.slice(rows.rows), rows.isDraft, [this, advance, width](GpuState& own, const Tensor& kept) {
            const Scope replaying(*this);
            advance(own, kept, makeTensor(kept.rows, width));
        });
        advance(state, inputs.slice(rows.rows), results.slice(rows.rows));
    }
    return results;
}

void VulkanDevice::convolveRows(const Convolution& convolution, const Tensor& inputs, const Tensor& outputs,
                                GpuState& state, std::size_t history, bool takesSilu) {
    queue_.dispatch({Shader::Convolve},
                    {divideUp(convolution.channels, groupThreads), inputs.rows + convolution.taps - 1},
                    ConvolveCall{.inputs = addressOf(inputs),
                                 .outputs = addressOf(outputs),
                                 .weights = addressOf(convolution.weights),
                                 .bias = addressOf(convolution.bias),
                                 .before = state.before() + history * sizeof(float),
                                 .after = state.after() + history * sizeof(float),
                                 .channels = convolution.channels,
                                 .taps = convolution.taps,
                                 .rows = inputs.rows,
                                 .inputStride = inputs.stride,
                                 .outputStride = outputs.stride,
                                 .takesSilu = takesSilu});
}

void VulkanDevice::scanRows(const Kernel& kernel, Workgroups groups, ScanCall call, const Tensor& mixed,
                            const Tensor& logits, const Tensor& outputs, GpuState& state) {
    // Some drivers cut a shader's loops short after 65,535 turns.
    constexpr std::size_t mostRows = 64;
    call.after = state.after();
    call.mixedStride = mixed.stride;
    call.logitStride = logits.stride;
    call.outputStride = outputs.stride;
    // Even with no rows, the state has to be written.
    for (std::size_t first = 0; first == 0 || first < mixed.rows; first += mostRows) {
        const Interval rows{first, std::min(first + mostRows, mixed.rows)};
        call.before = first == 0 ? state.before() : state.after();
        call.mixed = addressOf(mixed.slice(rows));
        call.logits = addressOf(logits.slice(rows));
        call.outputs = addressOf(outputs.slice(rows));
        call.rows = rows.size();
        queue_.dispatch(kernel, groups, call);
    }
}

} // namespace parlor::vulkan
