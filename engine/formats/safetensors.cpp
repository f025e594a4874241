#include "engine/formats/safetensors.h"

#include "engine/base/fail.h"
#include "engine/formats/impostors.h"
#include "engine/formats/limits.h"

#include <nlohmann/json.hpp>

#include <cstring>

namespace parlor {
namespace {

/// The limit of the format's own library.
constexpr std::uint64_t maxHeaderBytes = 100'000'000;
constexpr std::size_t maxSafetensorsDimensions = 16;

[[noreturn]] void damaged(const MappedFile& file, std::string_view how) {
    refusePlaceholder(file);
    fail("{} is damaged: {}. Download it again.", file.path(), how);
}

/// The number that a file starts with.
std::optional<std::uint64_t> statedHeaderSize(const MappedFile& file) {
    std::uint64_t size = 0;
    if (file.bytes().size() < sizeof size)
        return std::nullopt;
    std::memcpy(&size, file.bytes().data(), sizeof size);
    return size;
}

std::string_view headerText(const MappedFile& file) {
    const std::optional<std::uint64_t> stated = statedHeaderSize(file);
    if (!stated)
        refuseIncomplete(file, sizeof(std::uint64_t));
    const std::uint64_t size = *stated;
    if (size > maxHeaderBytes)
        damaged(file, "it does not start with a safetensors header");
    if (sizeof size + size > file.bytes().size())
        refuseIncomplete(file, sizeof size + size);
    return file.text().substr(sizeof size, size);
}

/// The number of elements. Types that Parlor has no traits for are checked too, as foreign formats are made of them.
std::uint64_t checkShape(const MappedFile& file, std::string_view name, const std::vector<std::int64_t>& shape) {
    std::uint64_t elements = 1;
    for (const std::int64_t extent : shape)
        if (extent < 0 || shape.size() > maxSafetensorsDimensions ||
            __builtin_mul_overflow(elements, extent, &elements) || elements > limits::tensorElements)
            damaged(file, fmt::format("the tensor {} has an impossible shape", name));
    return elements;
}

void readFile(const MappedFile& file, Checkpoint& checkpoint) {
    using Numbers = std::vector<std::int64_t>;

    const std::string_view text = headerText(file);
    const std::string path = toUtf8(file.path());
    checkJson(path + "'s header", text, limits::modelJson);
    auto parsed = nlohmann::json::parse(text, nullptr, false);
    if (!parsed.is_object())
        damaged(file, "its header is not a JSON object");
    parsed.erase("__metadata__");
    limits::check(toUtf8(checkpoint.path), checkpoint.tensors.size() + parsed.size(), limits::tensors, "tensors");
    const Metadata header(std::move(parsed), path);
    const std::size_t dataStart = sizeof(std::uint64_t) + text.size();

    std::uint64_t needed = 0;
    std::uint64_t claimed = 0;
    for (const std::string& name : header.keys()) {
        limits::check(path, name.size(), limits::nameBytes, "bytes in a name");
        const Metadata entry = header.child(name);
        const auto offsets = entry.get<Numbers>("data_offsets");
        if (offsets.size() != 2 || offsets[0] < 0 || offsets[1] < offsets[0])
            damaged(file, fmt::format("the tensor {} has impossible offsets", name));
        needed = std::max<std::uint64_t>(needed, dataStart + offsets[1]);
        if (needed > file.bytes().size())
            continue; // Go on, to report the whole file's size.

        const auto shape = entry.get<Numbers>("shape");
        const std::uint64_t elements = checkShape(file, name, shape);
        const auto typeName = entry.get<std::string>("dtype");
        const auto type = weightTypeNamed(typeName);
        StoredTensor tensor{.type = type && !isQuantized(*type) ? type : std::nullopt,
                            .typeName = typeName,
                            .shape = {shape.begin(), shape.end()},
                            .bytes = file.bytes().subspan(dataStart + offsets[0], offsets[1] - offsets[0]),
                            .file = &file};
        if (tensor.type && rowBytes(*tensor.type, elements) != tensor.bytes.size())
            damaged(file, fmt::format("the size of the tensor {} does not match its shape", name));
        // Tensors that share bytes would let a small file ask for any amount of memory.
        claimed += tensor.bytes.size();
        if (dataStart + claimed > file.bytes().size())
            damaged(file, "its tensors overlap");
        if (!checkpoint.tensors.emplace(name, std::move(tensor)).second)
            fail("{} repeats the tensor {} of another file in its folder. Keep one model in a folder.", path, name);
    }
    if (needed > file.bytes().size())
        refuseIncomplete(file, needed);
}

} // namespace

void readSafetensors(Checkpoint& checkpoint) {
    std::size_t headerBytes = 0;
    for (const auto& file : checkpoint.files)
        headerBytes += headerText(*file).size();
    limits::check(toUtf8(checkpoint.path), headerBytes, limits::headerBytes, "bytes of header");
    for (const auto& file : checkpoint.files)
        readFile(*file, checkpoint);
}

std::optional<std::uint64_t> safetensorsHeaderBytes(const std::filesystem::path& path) {
    const std::optional<std::uint64_t> size = statedHeaderSize(MappedFile(path));
    if (!size)
        return std::nullopt;
    return sizeof *size + (*size > limits::headerBytes ? 0 : *size);
}

} // namespace parlor
