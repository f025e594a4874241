#pragma once

#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

namespace parlor {

/// `extension` is lower case with its dot; the file's may be in any case.
bool hasExtension(const std::filesystem::path& file, std::string_view extension);

/// Sorted, and without hidden files.
std::vector<std::filesystem::path> filesWithExtension(const std::filesystem::path& folder, std::string_view extension);

/// 3 for `name-00002-of-00003.gguf`; 0 for a file that is not named so.
std::int64_t partCount(const std::filesystem::path& anyPart);

/// Part `number` (from 1) of the set that `name-00002-of-00003.gguf` belongs to; empty if it is not named so.
std::optional<std::filesystem::path> splitPart(const std::filesystem::path& anyPart, std::int64_t number);

/// The GGUF files that look like models by name: no image projectors, and only the first part of a split one.
std::vector<std::filesystem::path> ggufModelsIn(const std::filesystem::path& folder);

} // namespace parlor
