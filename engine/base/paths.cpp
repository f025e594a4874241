#include "engine/base/paths.h"

#include <fmt/format.h>

namespace parlor {

std::string toUtf8(const std::filesystem::path& path) {
    const std::u8string text = path.u8string();
    return {text.begin(), text.end()};
}

std::filesystem::path pathFromUtf8(std::string_view text) {
    return std::u8string(text.begin(), text.end());
}

} // namespace parlor

auto fmt::formatter<std::filesystem::path>::format(const std::filesystem::path& path,
                                                   fmt::format_context& context) const -> decltype(context.out()) {
    return fmt::formatter<fmt::string_view>::format(parlor::toUtf8(path), context);
}
