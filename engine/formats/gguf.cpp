#include "engine/formats/gguf.h"

#include "engine/base/arithmetic.h"
#include "engine/base/fail.h"
#include "engine/formats/impostors.h"
#include "engine/formats/limits.h"
#include "engine/formats/listing.h"
#include "engine/formats/ollama.h"

#include <nlohmann/json.hpp>

#include <bit>

namespace parlor {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

enum class ValueType : std::uint32_t { U8, I8, U16, I16, U32, I32, F32, Bool, String, Array, U64, I64, F64 };

constexpr std::size_t maxGgufDimensions = 4;
constexpr std::size_t maxKeys = 100'000;
constexpr std::size_t maxListItems = 4'000'000;

/// What the headers of all of a model's parts have held so far.
struct Totals {
    std::uint64_t bytes = 0;
    std::uint64_t keys = 0;
    std::uint64_t listItems = 0;
    std::uint64_t tensors = 0;
};

std::string ggmlTypeName(std::uint32_t id) {
    static const std::map<std::uint32_t, std::string_view> names{
        {0, "F32"},      {1, "F16"},     {2, "Q4_0"},     {3, "Q4_1"},   {6, "Q5_0"},    {7, "Q5_1"},   {8, "Q8_0"},
        {9, "Q8_1"},     {10, "Q2_K"},   {11, "Q3_K"},    {12, "Q4_K"},  {13, "Q5_K"},   {14, "Q6_K"},  {15, "Q8_K"},
        {16, "IQ2_XXS"}, {17, "IQ2_XS"}, {18, "IQ3_XXS"}, {19, "IQ1_S"}, {20, "IQ4_NL"}, {21, "IQ3_S"}, {22, "IQ2_S"},
        {23, "IQ4_XS"},  {24, "I8"},     {25, "I16"},     {26, "I32"},   {27, "I64"},    {28, "F64"},   {29, "IQ1_M"},
        {30, "BF16"},    {34, "TQ1_0"},  {35, "TQ2_0"},   {39, "MXFP4"}, {40, "NVFP4"},  {41, "Q1_0"},  {42, "Q2_0"},
        {43, "F8_E4M3"}, {142, "PQ2_0"}, {143, "PTQ1_0"}};
    if (id == 4)
        return std::string(pairedMxfp4);
    const auto found = names.find(id);
    return found != names.end() ? std::string(found->second) : fmt::format("GGML type {}", id);
}

struct Place {
    StoredTensor* tensor;
    std::uint64_t size;
    std::uint64_t offset;
};

/// Prism's first files give Q2_0's number to blocks of 128 weights. Only the distance between their tensors shows it.
void widenPrismsBlocks(std::span<Place> places, std::uint64_t alignment) {
    const auto isQ2_0 = [](const Place& place) { return place.tensor->type == WeightType::Q2_0; };
    const auto widenedSize = [](const Place& place) {
        const WeightTraits& narrow = traits(WeightType::Q2_0);
        return rowBytes(WeightType::PQ2_0, place.size / narrow.blockBytes * narrow.blockSize);
    };
    const auto endsEarly = [&](const Place& place, const Place& next) {
        const std::uint64_t room = next.offset - place.offset;
        return isQ2_0(place) && room < place.size && room == roundUp(widenedSize(place), alignment);
    };
    if (std::ranges::adjacent_find(places, endsEarly) == places.end())
        return;
    for (Place& place : places) {
        if (isQ2_0(place) && place.tensor->shape.back() % traits(WeightType::PQ2_0).blockSize == 0) {
            place.size = widenedSize(place);
            place.tensor->type = WeightType::PQ2_0;
            place.tensor->typeName = traits(WeightType::PQ2_0).name;
        }
    }
}

/// Reads one file's header into a checkpoint, checking every length against the file's size.
class GgufHeaderParser {
public:
    GgufHeaderParser(const MappedFile& file, Checkpoint& checkpoint, Totals& totals)
        : file_(file), checkpoint_(checkpoint), totals_(totals) {}

    Metadata read(Contents contents) {
        readVersion();
        const auto tensorCount = add(number<std::uint64_t>(), totals_.tensors, limits::tensors, "tensors");
        const Metadata keys = readKeys(add(number<std::uint64_t>(), totals_.keys, maxKeys, "keys"));
        const auto alignment = keys.get<std::int64_t>("general.alignment", 32);
        if (alignment <= 0 || !std::has_single_bit(static_cast<std::uint64_t>(alignment)))
            damaged("its alignment is not a power of two");
        if (contents == Contents::Everything)
            readTensors(tensorCount, alignment);
        return keys;
    }

    /// How far read() has looked, or tried to.
    std::uint64_t reach() const { return reach_; }

private:
    [[noreturn]] void damaged(std::string_view how) const {
        fail("{} is damaged: {}. Download it again.", file_.path(), how);
    }

    std::uint64_t add(std::uint64_t amount, std::uint64_t& total, std::uint64_t most, std::string_view things) const {
        if (amount > most - total)
            damaged(fmt::format("it claims more than {} {}, which is Parlor's limit", most, things));
        total += amount;
        return amount;
    }

    std::string_view take(std::uint64_t size) {
        add(size, totals_.bytes, limits::headerBytes, "bytes of header");
        reach_ = std::max(reach_, position_ + size);
        if (size > file_.bytes().size() - position_)
            refuseIncomplete(file_, position_ + size);
        position_ += size;
        return file_.text().substr(position_ - size, size);
    }

    template <typename T>
    T number() {
        T value;
        take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
        return value;
    }

    std::string_view string() { return take(number<std::uint64_t>()); }

    std::string_view shortName() {
        const std::string_view text = string();
        if (text.size() > limits::nameBytes)
            limits::refuse(toUtf8(file_.path()), limits::nameBytes, "bytes in a name");
        return text;
    }

    /// Each item takes a byte or more, so a short file cannot ask for much memory.
    std::uint64_t listLength() {
        const auto length = add(number<std::uint64_t>(), totals_.listItems, maxListItems, "items in lists");
        reach_ = std::max(reach_, position_ + length);
        if (length > file_.bytes().size() - position_)
            refuseIncomplete(file_, position_ + length);
        return length;
    }

    void readVersion() {
        if (!ggufMagic.starts_with(file_.text().substr(0, ggufMagic.size())))
            refuseFile(file_);
        take(ggufMagic.size());
        const auto version = number<std::uint32_t>();
        if (version >= 1U << 24)
            fail("{} is a GGUF file for big-endian computers. Download the ordinary one.", file_.path());
        if (version != 2 && version != 3)
            fail("{} is GGUF version {}, and Parlor reads versions 2 and 3.", file_.path(), version);
    }

    Json scalar(ValueType type) {
        // clang-format off
        switch (type) {
        case ValueType::U8: return number<std::uint8_t>();
        case ValueType::I8: return number<std::int8_t>();
        case ValueType::U16: return number<std::uint16_t>();
        case ValueType::I16: return number<std::int16_t>();
        case ValueType::U32: return number<std::uint32_t>();
        case ValueType::I32: return number<std::int32_t>();
        case ValueType::U64: return number<std::uint64_t>();
        case ValueType::I64: return number<std::int64_t>();
        case ValueType::F32: return number<float>();
        case ValueType::F64: return number<double>();
        case ValueType::Bool: return number<std::uint8_t>() != 0;
        case ValueType::String: return string();
        default: damaged("its header has a value of an unknown type");
        }
        // clang-format on
    }

    Metadata readKeys(std::uint64_t keyCount) {
        Json keys = Json::object();
        while (keyCount-- > 0) {
            const std::string key(shortName());
            if (const auto type = number<ValueType>(); type != ValueType::Array) {
                keys[key] = scalar(type);
            } else if (const auto itemType = number<ValueType>(); itemType == ValueType::String) {
                std::vector<std::string_view> items(listLength());
                std::ranges::generate(items, [this] { return string(); });
                checkpoint_.stringLists.emplace(key, std::move(items));
            } else {
                Json::array_t items(listLength());
                std::ranges::generate(items, [&] { return scalar(itemType); });
                keys[key] = std::move(items);
            }
        }
        return {std::move(keys), toUtf8(file_.path())};
    }

    /// Reads a tensor's shape and type, and returns its size in bytes: 0 for an unknown type.
    std::uint64_t describe(std::string_view name, StoredTensor& tensor) {
        const auto dimensions = number<std::uint32_t>();
        if (dimensions > maxGgufDimensions)
            damaged(fmt::format("the tensor {} has {} dimensions", name, dimensions));
        std::uint64_t elements = 1;
        for (std::uint32_t i = 0; i < dimensions; ++i) {
            const auto extent = number<std::uint64_t>();
            if (extent == 0 || extent > limits::tensorElements / elements)
                damaged(fmt::format("the tensor {} has an impossible shape", name));
            elements *= extent;
            tensor.shape.insert(tensor.shape.begin(), extent);
        }
        tensor.typeName = ggmlTypeName(number<std::uint32_t>());
        tensor.type = weightTypeNamed(tensor.typeName);
        tensor.file = &file_;
        const auto blocks = tensor.typeName == pairedMxfp4 ? WeightType::MXFP4 : tensor.type;
        if (!blocks)
            return tensor.typeName == "F8_E4M3" ? elements : 0;
        if ((tensor.shape.empty() ? 1 : tensor.shape.back()) % traits(*blocks).blockSize != 0)
            damaged(fmt::format("the rows of {} are not whole {} blocks", name, tensor.typeName));
        return rowBytes(*blocks, elements);
    }

    void readTensors(std::uint64_t tensorCount, std::uint64_t alignment) {
        std::vector<Place> places;
        while (tensorCount-- > 0) {
            const std::string_view name = shortName();
            const auto [entry, isNew] = checkpoint_.tensors.try_emplace(std::string(name));
            if (!isNew)
                damaged(fmt::format("it has two tensors named {}", name));
            const Place place{&entry->second, describe(name, entry->second), number<std::uint64_t>()};
            if (place.offset > limits::tensorElements * sizeof(float))
                damaged(fmt::format("the tensor {} has an impossible offset", name));
            places.push_back(place);
        }
        widenPrismsBlocks(places, alignment);
        std::uint64_t dataSize = 0;
        for (const Place& place : places)
            dataSize = std::max(dataSize, place.offset + place.size);
        const std::uint64_t dataStart = roundUp(position_, alignment);
        if (!places.empty() && dataStart + dataSize > file_.bytes().size())
            refuseIncomplete(file_, dataStart + dataSize);
        // Tensors that share bytes would let a small file ask for any amount of memory.
        std::uint64_t claimed = 0;
        for (const Place& place : places) {
            claimed += place.size;
            if (claimed > dataSize)
                damaged("its tensors overlap");
            place.tensor->bytes = file_.bytes().subspan(dataStart + place.offset, place.size);
        }
    }

    const MappedFile& file_;
    Checkpoint& checkpoint_;
    Totals& totals_;
    std::size_t position_ = 0;
    std::uint64_t reach_ = 0;
};

Metadata addFile(const fs::path& path, Contents contents, Checkpoint& checkpoint, Totals& totals) {
    return GgufHeaderParser(*checkpoint.files.emplace_back(std::make_unique<MappedFile>(path)), checkpoint, totals)
        .read(contents);
}

fs::path existingPart(const fs::path& anyPart, std::int64_t number, std::int64_t parts) {
    const auto part = splitPart(anyPart, number);
    if (!part)
        fail("{} is one of a model's {} parts, and the others cannot be found from its name. The names must end like "
             "-00001-of-{:05}.gguf.",
             anyPart, parts, parts);
    if (!fs::exists(*part))
        fail("{} is one of a model's {} parts, and {} is missing. Download it into the same folder.", anyPart, parts,
             part->filename());
    return *part;
}

/// "model", "adapter", "mmproj" and so on. Older projectors have only their architecture to say so.
std::string kindOf(const Metadata& keys) {
    return keys.get<std::string>("general.architecture", "") == "clip" ? "mmproj"
                                                                       : keys.get<std::string>("general.type", "model");
}

} // namespace

Checkpoint openGguf(const fs::path& path, Contents contents) {
    Checkpoint checkpoint;
    Totals totals;
    checkpoint.path = path;
    checkpoint.config = addFile(path, contents, checkpoint, totals);

    if (const auto parts = checkpoint.config.get<std::int64_t>("split.count", 1); parts > 1) {
        limits::check(toUtf8(path), parts, limits::parts, "parts");
        // Only the first part has the model's keys.
        checkpoint = {};
        totals = {};
        checkpoint.path = existingPart(path, 1, parts);
        checkpoint.config = addFile(checkpoint.path, contents, checkpoint, totals);
        for (std::int64_t number = 2; number <= parts && contents == Contents::Everything; ++number)
            addFile(existingPart(path, number, parts), contents, checkpoint, totals);
    }

    const auto kind = kindOf(checkpoint.config);
    if (kind == "adapter")
        refuseAdapter(path);
    if (kind == "mmproj")
        refuseAccessory(path, "is an image projector (mmproj) that goes with a model, and not the model itself.");
    translateOllamasForm(checkpoint);
    return checkpoint;
}

Checkpoint openProjector(const fs::path& path) {
    Checkpoint checkpoint;
    Totals totals;
    checkpoint.path = path;
    checkpoint.config = addFile(path, Contents::Everything, checkpoint, totals);
    if (kindOf(checkpoint.config) != "mmproj")
        fail("{} is not an image projector (mmproj).", path);
    return checkpoint;
}

std::optional<std::uint64_t> ggufHeaderBytes(const fs::path& path) {
    const MappedFile file(path);
    Checkpoint checkpoint;
    Totals totals;
    GgufHeaderParser reader(file, checkpoint, totals);
    try {
        reader.read(Contents::Everything);
    } catch (const Error&) { // NOLINT(bugprone-empty-catch): opening the file tells the fault.
    }
    return reader.reach() <= file.bytes().size() ? std::optional(reader.reach()) : std::nullopt;
}

bool holdsTextModel(const fs::path& path) try {
    // openGguf() is not used, since its refusal would search this file's neighbours in turn.
    const MappedFile file(path);
    if (!file.text().starts_with(ggufMagic))
        return false;
    Checkpoint checkpoint;
    Totals totals;
    const Metadata keys = GgufHeaderParser(file, checkpoint, totals).read(Contents::Everything);
    const auto pooling = keys.get<std::int64_t>(keys.get<std::string>("general.architecture") + ".pooling_type", 0);
    return kindOf(keys) == "model" && pooling == 0 && (!checkpoint.tensors.empty() || partCount(path) > 1);
} catch (const Error&) {
    return false;
}

} // namespace parlor
