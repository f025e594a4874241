#include "engine/model/families/families.h"

#include "engine/base/fail.h"
#include "engine/formats/impostors.h"
#include "engine/model/families/common.h"

#include <algorithm>

namespace parlor::families {

ModelSpec llama(const Config& config);

} // namespace parlor::families

namespace parlor {
namespace {

struct Family {
    std::string_view name;
    std::vector<std::string_view> architectures; ///< Each model_type, and each of GGUF's names.
    ModelSpec (*readSpec)(const Config&);
};

const std::vector<Family> knownFamilies{
    {"Llama", {"llama"}, families::llama},
};

bool makesEmbeddings(const Config& config) {
    return config.architecture().find("bert") != std::string::npos || config.count("pooling_type") > 0 ||
           (!config.isGguf() && std::filesystem::exists(config.checkpoint().path / "modules.json"));
}

} // namespace

ModelSpec readSpec(const Checkpoint& checkpoint) {
    const Config config(checkpoint);
    const std::string path = checkpoint.path.string();
    if (makesEmbeddings(config))
        fail("{} is an embedding model: it turns text into vectors for search, and cannot chat.{}", path,
             suggestNeighbour(checkpoint.path));
    if (checkpoint.tensors.empty())
        fail("{} holds no weights.{}", path, suggestNeighbour(checkpoint.path));

    std::string names;
    for (const Family& family : knownFamilies) {
        if (std::ranges::count(family.architectures, config.architecture()) > 0)
            return family.readSpec(config);
        names += (names.empty() ? "" : ", ") + std::string(family.name);
    }
    fail("{} has the architecture \"{}\", which Parlor cannot run. It runs these families: {}.", path,
         config.architecture(), names);
}

} // namespace parlor
