#pragma once

#include "engine/base/error.h"
#include "engine/base/mapped_file.h"

#include <cstdint>
#include <string>

/// Errors that say what a file is, when it is not the model that the user took it for.
namespace parlor {

/// A whole file of a kind that Parlor does not chat with. The message is its path, the verdict and the advice.
class WrongKind : public Error {
public:
    enum class Kind {
        Accessory, ///< An adapter, an image projector, an embedding model or a vocabulary alone.
        UnknownFamily,
    };

    WrongKind(Kind kind, const std::filesystem::path& path, const std::string& verdict, const std::string& advice)
        : Error(path.string() + ' ' + verdict + advice), kind_(kind), verdict_(verdict) {}

    Kind kind() const { return kind_; }
    /// Such as "holds no weights."
    const std::string& verdict() const { return verdict_; }

private:
    Kind kind_;
    std::string verdict_;
};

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
