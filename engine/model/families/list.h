#pragma once

#include "engine/model/families/common.h"

/// Each family, in a file of its own. families.cpp says which architectures it answers to.
namespace parlor::families {

ModelSpec llama(const Config& config);
ModelSpec mistral(const Config& config);
ModelSpec mixtral(const Config& config);
ModelSpec qwen2(const Config& config);
ModelSpec qwen3(const Config& config);
ModelSpec qwen3Moe(const Config& config);
ModelSpec qwen35(const Config& config);
ModelSpec phi3(const Config& config);
ModelSpec gemma2(const Config& config);
ModelSpec gemma3(const Config& config);
ModelSpec gemma4(const Config& config);
ModelSpec olmo2(const Config& config);
ModelSpec exaone4(const Config& config);
ModelSpec smolLm3(const Config& config);
ModelSpec granite(const Config& config);
ModelSpec gptOss(const Config& config);
ModelSpec deepSeek(const Config& config);
ModelSpec lfm2(const Config& config);

} // namespace parlor::families
