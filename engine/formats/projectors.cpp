#include "engine/formats/projectors.h"

#include "engine/base/error.h"
#include "engine/base/paths.h"
#include "engine/formats/gguf.h"
#include "engine/formats/limits.h"
#include "engine/formats/listing.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cctype>
#include <regex>

namespace parlor {
namespace {

namespace fs = std::filesystem;

std::string lowerCaseOf(std::string text) {
    std::ranges::transform(text, text.begin(), [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
    return text;
}

std::string lettersAndDigitsOf(std::string text) {
    std::erase_if(text, [](unsigned char c) { return std::isalnum(c) == 0; });
    return lowerCaseOf(std::move(text));
}

/// What is left of a name without its quantisation and the words that any model's files have.
std::string modelNamedBy(const std::string& name) {
    static const std::regex others(R"(mmproj|model|\.gguf|-ud-|b?fp?(16|32)|i?q\d(_[0-9a-z]{1,3}\b|_[0-9a-z]{1,2})*)");
    return lettersAndDigitsOf(std::regex_replace(lowerCaseOf(name.substr(0, limits::nameBytes)), others, ""));
}

std::string modelNamedBy(const fs::path& file) {
    return modelNamedBy(toUtf8(file.filename()));
}

/// By the name in its header, since that of its file says nothing.
bool claimsModel(const fs::path& projector, const std::string& modelNames) try {
    const std::string claimed = modelNamedBy(openProjector(projector).config.get<std::string>("general.name", ""));
    return !claimed.empty() && projectorNameSuits(claimed, modelNames);
} catch (const Error&) {
    return false;
}

/// Ollama keeps files under their hashes in blobs/, and lists each model's in manifests/.
std::vector<fs::path> listedByOllama(const fs::path& blob) {
    const auto blobOf = [&](const Metadata& layer) {
        auto name = layer.get<std::string>("digest", "");
        std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '-');
        return blob.parent_path() / name;
    };
    std::error_code unreadable;
    for (const auto& entry : fs::recursive_directory_iterator(
             blob.parent_path().parent_path() / "manifests", fs::directory_options::skip_permission_denied, unreadable))
        try {
            const Metadata manifest = entry.is_regular_file() ? Metadata::read(entry.path()) : Metadata();
            std::map<std::string, fs::path> files;
            for (const nlohmann::json& listed : manifest.json().value("layers", nlohmann::json::array())) {
                const Metadata layer(listed, manifest.source());
                files[layer.get<std::string>("mediaType", "")] = blobOf(layer);
            }
            if (const fs::path projector = files["application/vnd.ollama.image.projector"];
                files["application/vnd.ollama.image.model"] == blob && !projector.empty())
                return {projector};
        } catch (const Error&) {
            continue; // Another model's fault.
        }
    return {};
}

} // namespace

bool projectorNameSuits(const std::string& projector, const std::string& model) {
    return modelNamedBy(model).find(modelNamedBy(projector)) != std::string::npos;
}

std::vector<fs::path> projectorsBeside(const Checkpoint& model) {
    const fs::path folder = model.path.parent_path();
    if (folder.filename() == "blobs" && toUtf8(model.path.filename()).starts_with("sha256-"))
        return listedByOllama(model.path);

    std::vector<fs::path> files = filesWithExtension(folder, ".gguf");
    // Publishers give the parts of a large model a folder of their own.
    if (model.files.size() > 1)
        std::ranges::copy(filesWithExtension(folder.parent_path(), ".gguf"), std::back_inserter(files));
    const std::string names = toUtf8(model.path.stem()) + ' ' + model.config.get<std::string>("general.name", "");
    // Two models of one width take each other's towers without complaint, and then see nonsense.
    const bool isAmongOthers = std::ranges::any_of(ggufModelsIn(folder), [&](const fs::path& other) {
        return !projectorNameSuits(toUtf8(other.filename()), names);
    });
    std::erase_if(files, [&](const fs::path& file) {
        const std::string name = toUtf8(file.filename());
        return lowerCaseOf(name).find("mmproj") == std::string::npos || !projectorNameSuits(name, names) ||
               (isAmongOthers && modelNamedBy(name).empty() && !claimsModel(file, names));
    });
    std::ranges::stable_sort(files, std::greater(), [](const fs::path& file) { return modelNamedBy(file).size(); });
    return files;
}

} // namespace parlor
