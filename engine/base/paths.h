#pragma once

#include <fmt/core.h>

#include <filesystem>
#include <string>
#include <string_view>

/// The only ways between a path and text. A path's own conversions take the locale's code page on Windows, and so lose
/// characters. On Linux these keep every byte, even of a name that is not valid UTF-8.
namespace parlor {

std::string toUtf8(const std::filesystem::path& path);
std::filesystem::path pathFromUtf8(std::string_view text);

} // namespace parlor

template <>
struct fmt::formatter<std::filesystem::path> : fmt::formatter<fmt::string_view> {
    auto format(const std::filesystem::path& path, fmt::format_context& context) const -> decltype(context.out());
};
