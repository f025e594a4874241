#include "engine/vulkan/runtime/pipelines.h"

#include <span>

namespace parlor::vulkan {
namespace {

// The build writes each shader's SPIR-V as a list of numbers.
constexpr std::uint32_t attendCode[] = {
#include <attend.spirv>
};
constexpr std::uint32_t convolveCode[] = {
#include <convolve.spirv>
};
constexpr std::uint32_t eachNumberCode[] = {
#include <each_number.spirv>
};
constexpr std::uint32_t finishAttendingCode[] = {
#include <finish_attending.spirv>
};
constexpr std::uint32_t listJobsCode[] = {
#include <list_jobs.spirv>
};
constexpr std::uint32_t lookUpCode[] = {
#include <look_up.spirv>
};
constexpr std::uint32_t normCode[] = {
#include <norm.spirv>
};
constexpr std::uint32_t routeCode[] = {
#include <route.spirv>
};
constexpr std::uint32_t scanCode[] = {
#include <scan.spirv>
};
constexpr std::uint32_t storeHeadsCode[] = {
#include <store_heads.spirv>
};
constexpr std::uint32_t sumExpertsCode[] = {
#include <sum_experts.spirv>
};
constexpr std::uint32_t thinProductCode[] = {
#include <thin_product.spirv>
};
constexpr std::uint32_t tiledProductCode[] = {
#include <tiled_product.spirv>
};
constexpr std::uint32_t halfProductCode[] = {
#include <half_product.spirv>
};
constexpr std::uint32_t integerProductCode[] = {
#include <integer_product.spirv>
};
constexpr std::uint32_t roundInputsCode[] = {
#include <round_inputs.spirv>
};
constexpr std::uint32_t normInSubgroupsCode[] = {
#include <norm_in_subgroups.spirv>
};
constexpr std::uint32_t routeInSubgroupsCode[] = {
#include <route_in_subgroups.spirv>
};
constexpr std::uint32_t storeHeadsInSubgroupsCode[] = {
#include <store_heads_in_subgroups.spirv>
};
constexpr std::uint32_t matrixProductCode[] = {
#ifdef PARLOR_COOPERATIVE_MATRICES
#include <matrix_product.spirv>
#else
    0
#endif
};

std::span<const std::uint32_t> codeOf(Shader shader, bool hasSubgroups) {
    using Code = std::span<const std::uint32_t>;
    const auto either = [&](Code plain, Code inSubgroups) { return hasSubgroups ? inSubgroups : plain; };
    const Code codes[] = {attendCode,        convolveCode,
                          eachNumberCode,    finishAttendingCode,
                          halfProductCode,   integerProductCode,
                          listJobsCode,      lookUpCode,
                          matrixProductCode, either(normCode, normInSubgroupsCode),
                          roundInputsCode,   either(routeCode, routeInSubgroupsCode),
                          scanCode,          either(storeHeadsCode, storeHeadsInSubgroupsCode),
                          sumExpertsCode,    thinProductCode,
                          tiledProductCode};
    return codes[static_cast<std::size_t>(shader)];
}

} // namespace

Pipelines::Pipelines(Gpu& gpu) : gpu_(gpu) {
    const VkPushConstantRange call{VK_SHADER_STAGE_COMPUTE_BIT, 0, callBytes};
    auto layout = blank<VkPipelineLayoutCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO);
    layout.pushConstantRangeCount = 1;
    layout.pPushConstantRanges = &call;
    gpu.check(gpu.vk.vkCreatePipelineLayout(gpu.device(), &layout, nullptr, &layout_));
}

Pipelines::~Pipelines() {
    for (const auto& [kernel, pipeline] : compiled_)
        gpu_.vk.vkDestroyPipeline(gpu_.device(), pipeline, nullptr);
    gpu_.vk.vkDestroyPipelineLayout(gpu_.device(), layout_, nullptr);
}

VkPipeline Pipelines::of(const Kernel& kernel) {
    if (const auto known = compiled_.find(kernel); known != compiled_.end())
        return known->second;

    constexpr std::size_t count = std::tuple_size_v<decltype(kernel.constants)>;
    std::array<std::uint32_t, count> values{};
    std::array<VkSpecializationMapEntry, count> entries{};
    for (std::uint32_t id = 0; id < count; ++id) {
        values[id] = static_cast<std::uint32_t>(kernel.constants[id]);
        entries[id] = {id, 4 * id, 4};
    }
    const VkSpecializationInfo constants{count, entries.data(), sizeof values, values.data()};

    const std::span<const std::uint32_t> code = codeOf(kernel.shader, gpu_.features().hasSubgroups);
    auto module = blank<VkShaderModuleCreateInfo>(VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    module.codeSize = code.size_bytes();
    module.pCode = code.data();
    auto creation = blank<VkComputePipelineCreateInfo>(VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO);
    creation.layout = layout_;
    creation.stage = blank<VkPipelineShaderStageCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO);
    creation.stage.stage = VK_SHADER_STAGE_COMPUTE_BIT;
    if (kernel.shader == Shader::MatrixProduct)
        creation.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT_EXT;
    creation.stage.pName = "main";
    creation.stage.pSpecializationInfo = &constants;
    gpu_.check(gpu_.vk.vkCreateShaderModule(gpu_.device(), &module, nullptr, &creation.stage.module));
    VkPipeline pipeline = VK_NULL_HANDLE;
    const VkResult result =
        gpu_.vk.vkCreateComputePipelines(gpu_.device(), VK_NULL_HANDLE, 1, &creation, nullptr, &pipeline);
    gpu_.vk.vkDestroyShaderModule(gpu_.device(), creation.stage.module, nullptr);
    gpu_.check(result);
    return compiled_[kernel] = pipeline;
}

} // namespace parlor::vulkan
