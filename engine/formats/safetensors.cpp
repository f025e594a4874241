#include "engine/formats/safetensors.h"

#include "engine/base/fail.h"
#include "engine/formats/impostors.h"

#include <nlohmann/json.hpp>

#include <cstring>

namespace parlor {
namespace {

/// The limit of the format's own library.
constexpr std::uint64_t maxHeaderBytes = 100'000'000;

[[noreturn]] void damaged(const MappedFile& file, std::string_view how) {
    refusePlaceholder(file);
    fail("{} is damaged: {}. Download it again.", file.path().string(), how);
}

std::string_view headerText(const MappedFile& file) {
    std::uint64_t size = 0;
    if (file.bytes().size() < sizeof size)
        refuseIncomplete(file, sizeof size);
    std::memcpy(&size, file.bytes().data(), sizeof size);
    if (size > maxHeaderBytes)
        damaged(file, "it does not start with a safetensors header");
    if (sizeof size + size > file.bytes().size())
        refuseIncomplete(file, sizeof size + size);
    return file.text().substr(sizeof size, size);
}

bool shapeFillsBytes(const StoredTensor& tensor, WeightType type) {
    std::size_t bytes = traits(type).blockBytes;
    for (const std::size_t extent : tensor.shape)
        if (__builtin_mul_overflow(bytes, extent, &bytes))
            return false;
    return bytes == tensor.bytes.size();
}

} // namespace

void readSafetensors(const MappedFile& file, Checkpoint& checkpoint) {
    using Numbers = std::vector<std::int64_t>;

    const std::string_view text = headerText(file);
    auto parsed = nlohmann::json::parse(text, nullptr, false);
    if (!parsed.is_object())
        damaged(file, "its header is not a JSON object");
    parsed.erase("__metadata__");
    const Metadata header(std::move(parsed), file.path().string());
    const std::size_t dataStart = sizeof(std::uint64_t) + text.size();

    std::uint64_t needed = 0;
    for (const std::string& name : header.keys()) {
        const Metadata entry = header.child(name);
        const auto offsets = entry.get<Numbers>("data_offsets");
        if (offsets.size() != 2 || offsets[0] < 0 || offsets[1] < offsets[0])
            damaged(file, fmt::format("the tensor {} has impossible offsets", name));
        needed = std::max<std::uint64_t>(needed, dataStart + offsets[1]);
        if (needed > file.bytes().size())
            continue; // Go on, to report the whole file's size.

        const auto shape = entry.get<Numbers>("shape");
        const auto typeName = entry.get<std::string>("dtype");
        const auto type = weightTypeNamed(typeName);
        StoredTensor tensor{.type = type && !isQuantized(*type) ? type : std::nullopt,
                            .typeName = typeName,
                            .shape = {shape.begin(), shape.end()},
                            .bytes = file.bytes().subspan(dataStart + offsets[0], offsets[1] - offsets[0]),
                            .file = &file};
        if (tensor.type && !shapeFillsBytes(tensor, *tensor.type))
            damaged(file, fmt::format("the size of the tensor {} does not match its shape", name));
        if (!checkpoint.tensors.emplace(name, std::move(tensor)).second)
            fail("{} repeats the tensor {} of another file in its folder. Keep one model in a folder.",
                 file.path().string(), name);
    }
    if (needed > file.bytes().size())
        refuseIncomplete(file, needed);
}

} // namespace parlor
