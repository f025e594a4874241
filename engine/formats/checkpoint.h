#pragma once

#include "engine/base/system/mapped_file.h"
#include "engine/formats/metadata.h"
#include "engine/quant/weight_type.h"

#include <map>

namespace parlor {

/// A tensor as its file has it.
struct StoredTensor {
    std::optional<WeightType> type; ///< Empty for a type that Parlor cannot decode.
    std::string typeName;
    std::vector<std::size_t> shape; ///< Outermost first, as in PyTorch.
    std::span<const std::byte> bytes;
    const MappedFile* file = nullptr;
};

/// A model's files, mapped and checked for completeness, with no weight read yet.
struct Checkpoint {
    enum class Format { Gguf, Folder };

    Format format = Format::Gguf;
    std::filesystem::path path; ///< The GGUF file (its first part), or the Hugging Face folder.
    Metadata config;            ///< The GGUF header's keys, or config.json.
    /// GGUF's arrays of strings, such as the vocabulary. They are not in `config`, and point into the mapped file.
    std::map<std::string, std::vector<std::string_view>, std::less<>> stringLists;
    std::map<std::string, StoredTensor, std::less<>> tensors;
    std::vector<std::unique_ptr<MappedFile>> files;
};

enum class Contents {
    Everything,
    TextOnly, ///< Enough for the tokenizer and the template: a folder needs neither weights nor config.json.
};

/// Opens a GGUF file, any part of a split one, a Hugging Face folder or any file in such a folder.
Checkpoint openCheckpoint(const std::filesystem::path& path, Contents contents = Contents::Everything);

std::string nameOfModel(const Checkpoint& checkpoint);

/// Differs if any of its files does.
std::string identityOf(const Checkpoint& checkpoint);

} // namespace parlor
