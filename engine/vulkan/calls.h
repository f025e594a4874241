#pragma once

#include "engine/vulkan/runtime/gpu.h"

#include <concepts>

/// The shaders' push constants, member for member. Each shader says what they mean.
namespace parlor::vulkan {

/// A shader's uint.
class Word {
public:
    template <std::integral Number>
    Word(Number number) : value_(static_cast<std::uint32_t>(number)) {} // NOLINT(google-explicit-constructor)

private:
    [[maybe_unused]] std::uint32_t value_;
};

struct MatrixEntry {
    Address weights = 0;
    Address bias = 0;
};

struct ProductCall {
    MatrixEntry matrix = {};
    Address matrices = 0;
    Address codebook = 0;
    Address inputs = 0;
    Address outputs = 0;
    Address choices = 0;
    Word rows = 0;
    Word runs = 0;
    Word rowBytes = 0;
    Word tokens = 0;
    Word inputStride = 0;
    Word outputStride = 0;
    Word accumulates = 0;
    Word choiceStride = 0;
    Word chosen = 0;
    Word jobsForInput = 1;
};

enum class ProductKind { OneMatrix, EachHead, Experts };

struct RoundCall {
    Address inputs = 0;
    Address outputs = 0;
    Word runs = 0;
    Word inputStride = 0;
    Word outputStride = 0;
};

struct alignas(16) RowPlace {
    Address weights = 0;
    Word at = 0;
    Word unused = 0;
};

struct LookUpCall {
    Address places = 0;
    Address codebook = 0;
    Address outputs = 0;
    Word quads = 0;
};

struct NormCall {
    Address inputs = 0;
    Address outputs = 0;
    Address weights = 0;
    Address biases = 0;
    Word width = 0;
    Word paddedWidth = 0;
    Word inputStride = 0;
    Word inputPitch = 0;
    Word outputStride = 0;
    Word outputPitch = 0;
    float epsilon = 0;
    float factor = 0;
    Word accumulates = 0;
};

/// The values below these are those of Activation.
enum class NumberChange { Multiplied = 6, Clamped, Capped };

struct NumberCall {
    Address values = 0;
    Address gates = 0;
    Word width = 0;
    Word valueStride = 0;
    Word gateStride = 0;
    Word gateStep = 0;
    Word change = 0;
    float first = 0;
    float second = 0;
};

struct RouteCall {
    Address logits = 0;
    Address choices = 0;
    Address choiceBias = 0;
    Address expertScales = 0;
    Word logitStride = 0;
    Word choiceStride = 0;
    Word experts = 0;
    Word chosen = 0;
    Word groups = 0;
    Word chosenGroups = 0;
    Word groupLeaders = 0;
    Word isSoftmax = 0;
    Word normalizes = 0;
    float scale = 0;
};

struct ListCall {
    Address choices = 0;
    Address lists = 0;
    Word choiceStride = 0;
    Word listStride = 0;
    Word tokens = 0;
    Word chosen = 0;
};

struct SumCall {
    Address results = 0;
    Address choices = 0;
    Address outputs = 0;
    Word width = 0;
    Word resultStride = 0;
    Word choiceStride = 0;
    Word outputStride = 0;
    Word chosen = 0;
    Word accumulates = 0;
};

struct HeadPart {
    Address numbers = 0;
    Address norm = 0;
    Word stride = 0;
    Word pitch = 0;
    Word width = 0;
    float epsilon = 0;
};

struct HeadsCall {
    HeadPart plain = {};
    HeadPart turned = {};
    Address angles = 0;
    Address ring = 0;
    Word angleStride = 0;
    Word pairs = 0;
    Word pairing = 0;
    Word steadyRow = 0;
    Word steadyAngle = 0;
    Word slotWords = 0;
    Word headWords = 0;
    Word position = 0;
    Word sinks = 0;
    Word slots = 0;
};

struct AttendCall {
    Address queries = 0;
    Address ring = 0;
    Address shares = 0;
    Word rows = 0;
    Word groupHeads = 0;
    Word position = 0;
    Word slotWords = 0;
    Word headWords = 0;
    Word valueOffset = 0;
    Word sinks = 0;
    Word slots = 0;
    Word first = 0;
    Word span = 0;
    Word wholeEnd = 0;
    Word end = 0;
    Word stretches = 0;
    Word firstShare = 0;
    Word shareCount = 0;
    float scale = 0;
    float softCap = 0;
    float growthRate = 0;
    Word growthPeriod = 0;
    Word lastGrowing = 0;
};

struct FinishCall {
    Address shares = 0;
    Address outputs = 0;
    Address sinkLogits = 0;
    Address gates = 0;
    Word width = 0;
    Word shareWidth = 0;
    Word shareCount = 0;
    Word outputStride = 0;
    Word gateStride = 0;
    Word gatePitch = 0;
    Word gateStep = 0;
};

struct ConvolveCall {
    Address inputs = 0;
    Address outputs = 0;
    Address weights = 0;
    Address bias = 0;
    Address before = 0;
    Address after = 0;
    Word channels = 0;
    Word taps = 0;
    Word rows = 0;
    Word inputStride = 0;
    Word outputStride = 0;
    Word takesSilu = 0;
};

struct ScanCall {
    Address mixed = 0;
    Address logits = 0;
    Address outputs = 0;
    Address before = 0;
    Address after = 0;
    Address rates = 0;
    Address biases = 0;
    Address skips = 0;
    Word rows = 0;
    Word mixedStride = 0;
    Word logitStride = 0;
    Word outputStride = 0;
    Word valueWidth = 0;
    Word queriesAt = 0;
    Word keysAt = 0;
    Word valuesAt = 0;
    Word keyHeads = 0;
    Word keyHeadsRepeat = 0;
};

} // namespace parlor::vulkan
