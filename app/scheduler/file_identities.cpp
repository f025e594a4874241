#include "app/scheduler/file_identities.h"

#include "engine/base/error.h"
#include "engine/base/paths.h"

namespace parlor::app {

namespace fs = std::filesystem;

FileIdentities::FileIdentities(const fs::path& model) {
    const auto note = [&](const fs::path& file) {
        if (const auto identity = identityOf(file))
            identities_[file] = *identity;
    };
    note(model);
    std::error_code error;
    const bool isFolder = fs::is_directory(model, error);
    const std::string name = toUtf8(model.filename());
    const std::size_t partNumber = name.rfind("-00001-of-");
    if (!isFolder && partNumber == std::string::npos)
        return;
    fs::directory_iterator entry(isFolder ? model : fs::absolute(model, error).parent_path(), error);
    for (; !error && entry != fs::directory_iterator(); entry.increment(error)) {
        const fs::path& file = entry->path();
        const fs::path type = file.extension();
        if (isFolder ? type == ".safetensors" || type == ".json" || type == ".jinja"
                     : type == ".gguf" && toUtf8(file.filename()).starts_with(name.substr(0, partNumber) + "-0"))
            note(file);
    }
}

void FileIdentities::checkNotReplaced() const {
    for (const auto& [file, identity] : identities_)
        if (identityOf(file).value_or(identity) != identity)
            throw FileChanged(toUtf8(file) + " was replaced, so the model must be loaded again.");
}

} // namespace parlor::app
