#include "engine/formats/checkpoint.h"

#include "engine/base/fail.h"
#include "engine/formats/gguf.h"
#include "engine/formats/impostors.h"
#include "engine/formats/limits.h"
#include "engine/formats/listing.h"
#include "engine/formats/safetensors.h"

#include <set>

namespace parlor {
namespace {

namespace fs = std::filesystem;

bool isHuggingFaceFolder(const fs::path& folder) {
    return fs::exists(folder / "config.json") || fs::exists(folder / "tokenizer.json") ||
           fs::exists(folder / "adapter_config.json");
}

bool hasSafetensors(const fs::path& folder) {
    return !filesWithExtension(folder, ".safetensors").empty();
}

/// The files that the index lists; without one, those that are here and the other parts that their names imply.
std::set<fs::path> expectedShards(const fs::path& folder) {
    const Metadata shardOfTensor = Metadata::read(folder / "model.safetensors.index.json").child("weight_map");
    std::set<fs::path> shards;
    const std::vector<std::string> tensors = shardOfTensor.keys();
    limits::check(shardOfTensor.source(), tensors.size(), limits::tensors, "tensors");
    for (const std::string& tensor : tensors) {
        const auto name = shardOfTensor.get<std::string>(tensor);
        shards.insert(folder / pathFromUtf8(name).filename());
        limits::check(shardOfTensor.source(), shards.size(), limits::parts, "parts");
    }
    if (!shards.empty())
        return shards;

    for (const fs::path& file : filesWithExtension(folder, ".safetensors")) {
        limits::check(toUtf8(file), partCount(file), limits::parts, "parts");
        const bool isImplied = !shards.insert(file).second;
        for (std::int64_t number = 1; !isImplied && number <= partCount(file); ++number)
            shards.insert(splitPart(file, number).value_or(file));
        limits::check(toUtf8(folder), shards.size(), limits::parts, "parts");
    }
    shards.erase(folder / "adapter_model.safetensors");
    return shards;
}

std::set<fs::path> weightFiles(const fs::path& folder) {
    // As in transformers, a whole file wins over an index.
    if (fs::exists(folder / "model.safetensors"))
        return {folder / "model.safetensors"};
    auto shards = expectedShards(folder);
    for (const fs::path& shard : shards)
        if (!fs::exists(shard))
            fail("{} is incomplete: its part {} is missing. Download that file into the folder.", folder,
                 shard.filename());
    return shards;
}

Checkpoint openFolder(const fs::path& folder, Contents contents) {
    Checkpoint checkpoint;
    checkpoint.format = Checkpoint::Format::Folder;
    checkpoint.path = folder;
    checkpoint.config = Metadata::read(folder / "config.json");
    if (contents == Contents::TextOnly)
        return checkpoint;

    const auto files = weightFiles(folder);
    if (files.empty() && fs::exists(folder / "adapter_config.json"))
        refuseAdapter(folder);
    if (!fs::exists(folder / "config.json"))
        fail("{} has no config.json. Download it from the model's page into this folder.", folder);
    if (files.empty())
        refuseFolderWithoutWeights(folder);
    for (const fs::path& file : files)
        checkpoint.files.push_back(std::make_unique<MappedFile>(file));
    readSafetensors(checkpoint);
    return checkpoint;
}

Checkpoint openDirectory(const fs::path& folder, Contents contents) {
    const auto ggufModels = ggufModelsIn(folder);
    // GGUF repositories often carry a config.json too.
    if (isHuggingFaceFolder(folder) && (ggufModels.empty() || hasSafetensors(folder)))
        return openFolder(folder, contents);
    if (ggufModels.size() == 1)
        return openGguf(ggufModels.front(), contents);
    if (!ggufModels.empty())
        fail("{} holds {} GGUF models. Open one of them, such as {}.", folder, ggufModels.size(),
             ggufModels.front().filename());
    fail("{} holds no model: it has neither a GGUF file nor config.json with safetensors weights.", folder);
}

} // namespace

Checkpoint openCheckpoint(const fs::path& path, Contents contents) try {
    // Links are not resolved: in a Hugging Face cache they lead to nameless blobs, away from the file's neighbours.
    const fs::path absolute = path.empty() ? path : fs::absolute(path);
    if (!fs::exists(absolute))
        fail("{} does not exist.", path);
    if (fs::is_directory(absolute))
        return openDirectory(absolute.has_filename() ? absolute : absolute.parent_path(), contents);

    const MappedFile file(absolute);
    if (file.text().starts_with(ggufMagic) || hasExtension(absolute, ".gguf"))
        return openGguf(absolute, contents);
    const fs::path folder = absolute.parent_path();
    if (!isHuggingFaceFolder(folder))
        refuseFile(file);
    if (contents == Contents::TextOnly || hasSafetensors(folder))
        return openFolder(folder, contents);
    refuseOtherFormat(file);
    return openDirectory(folder, contents);
} catch (const fs::filesystem_error& error) {
    fail("{} cannot be read: {}.", error.path1(), error.code().message());
}

std::string nameOfModel(const Checkpoint& checkpoint) {
    const fs::path& path = checkpoint.path;
    if (checkpoint.format == Checkpoint::Format::Gguf) {
        const std::string stem = toUtf8(path.stem());
        // general.name is often a folder's name or a hash, but Ollama's file names always are.
        if (std::string own = checkpoint.config.get<std::string>("general.name", "");
            stem.starts_with("sha256-") && !own.empty())
            return own;
        // Jan gives each model a folder.
        if (std::error_code unreadable; stem == "model" && fs::exists(path.parent_path() / "model.yml", unreadable))
            return toUtf8(path.parent_path().filename());
        return checkpoint.files.size() > 1 ? stem.substr(0, stem.rfind("-00001-of-")) : stem;
    }
    // A Hugging Face cache keeps a model in models--owner--name/snapshots/hash.
    const std::string repository = toUtf8(path.parent_path().parent_path().filename());
    if (path.parent_path().filename() == "snapshots" && repository.starts_with("models--"))
        return repository.substr(repository.rfind("--") + 2);
    return toUtf8((path / "").lexically_normal().parent_path().filename());
}

std::string identityOf(const Checkpoint& checkpoint) {
    const auto stamp = [](const fs::path& file) {
        return fmt::format("{} bytes from {}, ", fs::file_size(file),
                           fs::last_write_time(file).time_since_epoch().count());
    };
    std::string identity;
    for (const auto& file : checkpoint.files)
        identity += stamp(file->path());
    if (checkpoint.format == Checkpoint::Format::Folder)
        identity += stamp(checkpoint.path / "config.json");
    return identity + toUtf8(checkpoint.path);
}

} // namespace parlor
