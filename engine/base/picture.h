#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace parlor {

/// Red, green and blue, a byte each, row after row from the top.
struct Pixels {
    std::size_t width = 0;
    std::size_t height = 0;
    std::vector<std::uint8_t> bytes = {};
};

/// How closely a model looks. More detail takes more tokens and time, where its family has the choice.
enum class Detail { Low, Standard, High };

struct Picture {
    static constexpr std::uint64_t mostPixels = 128'000'000;

    std::string key; ///< Equal keys mean equal pixels, as a hash of the file does.
    std::size_t width = 0;
    std::size_t height = 0;
    /// Called only if no cache has the picture, on the engine's thread. It may throw an Error.
    std::function<Pixels()> decode = nullptr;
    Detail detail = Detail::Standard;
    std::size_t place = 0; ///< How many bytes of its message's content come before it.
};

struct PictureCost {
    int tokens = 0; ///< Of the context, without the few that mark it.
    int effort = 0; ///< Encoding it takes about as long as reading this many more.
};

} // namespace parlor
