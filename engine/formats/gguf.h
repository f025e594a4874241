#pragma once

#include "engine/formats/checkpoint.h"

namespace parlor {

inline constexpr std::string_view ggufMagic = "GGUF";

/// Reads a GGUF file of version 2 or 3, with the other parts of a split one.
Checkpoint openGguf(const std::filesystem::path& path, Contents contents);

/// Reads an mmproj file.
Checkpoint openProjector(const std::filesystem::path& path);

/// How many of a file's first bytes show its header, or what is wrong with that. Empty if the file ends before.
std::optional<std::uint64_t> ggufHeaderBytes(const std::filesystem::path& path);

/// Whether a file is whole GGUF, and not an adapter, an image projector, an embedding model or a vocabulary alone.
bool holdsTextModel(const std::filesystem::path& path);

} // namespace parlor
