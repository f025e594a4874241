#pragma once

#include "engine/base/system/mapped_file.h"
#include "engine/formats/wrong_kind.h"

#include <cstdint>
#include <string>

/// Errors that say what a file is, when it is not the model that the user took it for.
namespace parlor {

/// Throws if the file is a Git LFS pointer or a web page saved in a download's place.
void refusePlaceholder(const MappedFile& file);

/// Throws if the file holds weights in the old GGML format or in PyTorch's.
void refuseOtherFormat(const MappedFile& file);

/// For a file that is neither GGUF nor part of a Hugging Face folder.
[[noreturn]] void refuseFile(const MappedFile& file);

[[noreturn]] void refuseIncomplete(const MappedFile& file, std::uint64_t neededBytes);
[[noreturn]] void refuseAccessory(const std::filesystem::path& path, const std::string& verdict);
[[noreturn]] void refuseAdapter(const std::filesystem::path& path);
[[noreturn]] void refuseFolderWithoutWeights(const std::filesystem::path& folder);

/// " Try name.gguf in the same folder.", if there is another that holds a whole text model; or nothing.
std::string suggestNeighbour(const std::filesystem::path& path);

} // namespace parlor
