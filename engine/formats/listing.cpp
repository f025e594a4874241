#include "engine/formats/listing.h"

#include "engine/base/paths.h"

#include <fmt/core.h>

#include <algorithm>

namespace parlor {

namespace fs = std::filesystem;

bool hasExtension(const fs::path& file, std::string_view extension) {
    const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; };
    return std::ranges::equal(toUtf8(file.extension()), extension, {}, lower);
}

std::vector<fs::path> filesWithExtension(const fs::path& folder, std::string_view extension) {
    std::vector<fs::path> files;
    std::error_code unreadable;
    for (const auto& entry : fs::directory_iterator(folder, unreadable))
        if (hasExtension(entry.path(), extension) && !toUtf8(entry.path().filename()).starts_with('.'))
            files.push_back(entry.path());
    std::ranges::sort(files);
    return files;
}

std::optional<fs::path> splitPart(const fs::path& anyPart, std::int64_t number) {
    constexpr std::string_view pattern = "-00000-of-00000";
    std::string stem = toUtf8(anyPart.stem());
    const auto fits = [](char c, char wanted) { return wanted == '0' ? c >= '0' && c <= '9' : c == wanted; };
    if (stem.size() < pattern.size() || !std::equal(stem.end() - pattern.size(), stem.end(), pattern.begin(), fits))
        return std::nullopt;
    stem.replace(stem.size() - pattern.size() + 1, 5, fmt::format("{:05}", number));
    return anyPart.parent_path() / pathFromUtf8(stem + toUtf8(anyPart.extension()));
}

std::int64_t partCount(const fs::path& anyPart) {
    const std::string stem = toUtf8(anyPart.stem());
    return splitPart(anyPart, 1) ? std::stoi(stem.substr(stem.rfind('-') + 1)) : 0;
}

std::vector<fs::path> ggufModelsIn(const fs::path& folder) {
    auto files = filesWithExtension(folder, ".gguf");
    std::erase_if(files, [](const fs::path& file) {
        return toUtf8(file.filename()).find("mmproj") != std::string::npos || splitPart(file, 1).value_or(file) != file;
    });
    return files;
}

} // namespace parlor
