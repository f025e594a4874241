#pragma once

#include "engine/formats/checkpoint.h"

namespace parlor {

/// The name of GGUF's type 4, which only Ollama's first files of gpt-oss have. Its blocks are as large as MXFP4's, but
/// a byte holds two neighbouring codes.
inline constexpr std::string_view pairedMxfp4 = "paired MXFP4";

/// Gives a GGUF file from Ollama's converter the keys and tensor names of one from llama.cpp's, with the published
/// value of each setting that it leaves out or gets wrong. Other files stay as they are.
void translateOllamasForm(Checkpoint& checkpoint);

} // namespace parlor
