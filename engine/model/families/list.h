#pragma once

#include "engine/model/families/common.h"

/// Each family, in a file of its own. families.cpp says which architectures it answers to.
namespace parlor::families {

ModelSpec llama(const Config&);
ModelSpec mistral(const Config&);
ModelSpec ministral3(const Config&);
ModelSpec mixtral(const Config&);
ModelSpec qwen2(const Config&);
ModelSpec qwen3(const Config&);
ModelSpec qwen3Moe(const Config&);
ModelSpec qwen3Next(const Config&);
ModelSpec qwen3Vl(const Config&);
ModelSpec qwen35(const Config&);
ModelSpec phi3(const Config&);
ModelSpec gemma2(const Config&);
ModelSpec gemma3(const Config&);
ModelSpec gemma4(const Config&);
ModelSpec olmo(const Config&);
ModelSpec exaone4(const Config&);
ModelSpec smolLm3(const Config&);
ModelSpec granite(const Config&);
ModelSpec graniteHybrid(const Config&);
ModelSpec nemotronH(const Config&);
ModelSpec gptOss(const Config&);
ModelSpec deepSeek(const Config&);
ModelSpec glm4MoeLite(const Config&);
ModelSpec miniCpm5Moe(const Config&);
ModelSpec flint(const Config&);
ModelSpec museGlimmer(const Config&);
ModelSpec lfm2(const Config&);
ModelSpec lfm2Moe(const Config&);
ModelSpec lfm3(const Config&);

} // namespace parlor::families
