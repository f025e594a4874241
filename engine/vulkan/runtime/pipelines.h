#pragma once

#include "engine/vulkan/runtime/gpu.h"

#include <array>

namespace parlor::vulkan {

/// The files in shaders/.
enum class Shader {
    Attend,
    Convolve,
    EachNumber,
    FinishAttending,
    HalfProduct,
    IntegerProduct,
    ListJobs,
    LookUp,
    MatrixProduct,
    Norm,
    RoundInputs,
    Route,
    Scan,
    StoreHeads,
    SumExperts,
    ThinProduct,
    TiledProduct
};

/// A shader, with the values of its constants in the order of their ids.
struct Kernel {
    Shader shader;
    std::array<std::size_t, 7> constants = {};

    auto operator<=>(const Kernel&) const = default;
};

/// Has the driver compile each kernel when it is first used.
class Pipelines {
public:
    /// All that Vulkan promises.
    static constexpr std::uint32_t callBytes = 128;

    explicit Pipelines(Gpu& gpu);
    ~Pipelines();
    Pipelines(const Pipelines&) = delete;
    Pipelines& operator=(const Pipelines&) = delete;

    VkPipelineLayout layout() const { return layout_; }
    VkPipeline of(const Kernel& kernel);

private:
    Gpu& gpu_;
    VkPipelineLayout layout_ = VK_NULL_HANDLE;
    std::map<Kernel, VkPipeline> compiled_;
};

} // namespace parlor::vulkan
