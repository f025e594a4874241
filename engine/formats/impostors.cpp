#include "engine/formats/impostors.h"

#include "engine/base/fail.h"
#include "engine/formats/gguf.h"
#include "engine/formats/listing.h"

#include <algorithm>

namespace parlor {

namespace fs = std::filesystem;

void refusePlaceholder(const MappedFile& file) {
    std::string_view start = file.text().substr(0, 256);
    start.remove_prefix(std::min(start.size(), start.find_first_not_of(" \t\r\n\xEF\xBB\xBF")));
    if (start.starts_with("version https://git-lfs"))
        fail("{} is a Git LFS pointer, not the file itself. Run \"git lfs pull\" in its folder, or download the file "
             "from the model's page.",
             file.path());
    for (const std::string_view opening : {"<!DOCTYPE", "<!doctype", "<html", "<HTML"})
        if (start.starts_with(opening))
            fail("{} is a saved web page, not a model's file. Use the download button on that page to get the file.",
                 file.path());
}

void refuseOtherFormat(const MappedFile& file) {
    const fs::path& path = file.path();
    const std::string_view text = file.text();
    for (const std::string_view magic : {"lmgg", "fmgg", "tjgg"})
        if (text.starts_with(magic))
            fail("{} is in the old GGML format, which GGUF replaced. Download the model as a GGUF file.{}", path,
                 suggestNeighbour(path));
    const bool zipOrPickle = text.starts_with("PK\x03\x04") || text.starts_with("\x80\x02");
    if (zipOrPickle && (hasExtension(path, ".bin") || hasExtension(path, ".pth") || hasExtension(path, ".pt")))
        fail("{} is a PyTorch file, which Parlor does not read. Download the model as GGUF or safetensors.{}", path,
             suggestNeighbour(path));
}

void refuseFile(const MappedFile& file) {
    refusePlaceholder(file);
    refuseOtherFormat(file);
    const fs::path& path = file.path();
    if (hasExtension(path, ".safetensors"))
        fail("{} holds weights alone. Put the model's config.json, tokenizer.json and tokenizer_config.json beside it.",
             path);
    fail("{} is not a model. Parlor opens GGUF files and Hugging Face folders.{}", path, suggestNeighbour(path));
}

void refuseIncomplete(const MappedFile& file, std::uint64_t neededBytes) {
    fail("{} is incomplete: it has {} bytes and needs at least {}. Finish the download, or download it again.",
         file.path(), file.bytes().size(), neededBytes);
}

void refuseAccessory(const fs::path& path, const std::string& verdict) {
    throw WrongKind(WrongKind::Kind::Accessory, path, verdict, suggestNeighbour(path));
}

void refuseAdapter(const fs::path& path) {
    refuseAccessory(path, "is a LoRA adapter: changes to a model, and not a model itself. Download a version with the "
                          "adapter merged in.");
}

void refuseFolderWithoutWeights(const fs::path& folder) {
    if (!filesWithExtension(folder, ".bin").empty() || !filesWithExtension(folder, ".pth").empty())
        fail("{} has its weights in PyTorch files, which Parlor does not read. Download the model's safetensors files, "
             "or a GGUF file.",
             folder);
    fail("{} has no weights. Download the model's safetensors files into it.", folder);
}

std::string suggestNeighbour(const fs::path& path) {
    if (std::error_code unreadable; fs::is_directory(path, unreadable))
        return {};
    for (const fs::path& neighbour : ggufModelsIn(path.parent_path()))
        if (neighbour != path && !toUtf8(neighbour.filename()).starts_with("mtp-") && holdsTextModel(neighbour))
            return fmt::format(" Try {} in the same folder.", neighbour.filename());
    return {};
}

} // namespace parlor
