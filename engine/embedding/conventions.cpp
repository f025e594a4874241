#include "engine/embedding/conventions.h"

#include "engine/base/fail.h"
#include "engine/formats/limits.h"
#include "engine/model/families/families.h"
#include "engine/model/loading/config.h"

#include <nlohmann/json.hpp>

#include <regex>

namespace parlor {
namespace {

namespace fs = std::filesystem;

struct KnownPrefixes {
    const char* names;
    const char* query;
    const char* passage;
};

/// From the models' cards. GGUF has no key for prefixes, and the older folders have no file for them.
constexpr KnownPrefixes knownPrefixes[] = {
    {"qwen3", "Instruct: Given a web search query, retrieve relevant passages that answer the query\nQuery:", ""},
    {"e5.(small|base|large)(?!.instruct)", "query: ", "passage: "},
    {"nomic", "search_query: ", "search_document: "},
    {"arctic.embed.*v2", "query: ", ""},
    {"bge.(small|base|large).en|arctic.embed|mxbai.embed",
     "Represent this sentence for searching relevant passages: ", ""},
};

void takeKnownPrefixes(const std::string& names, EmbeddingConventions& conventions) {
    for (const KnownPrefixes& known : knownPrefixes)
        if (std::regex_search(names, std::regex(known.names, std::regex::icase))) {
            conventions.queryPrefix = known.query;
            conventions.passagePrefix = known.passage;
            return;
        }
}

/// GGUF does not say whether vectors are scaled. llama.cpp scales them, and only Ollama's files may say otherwise.
void readGgufConventions(const Config& config, EmbeddingConventions& conventions) {
    constexpr std::array inOrder{Pooling::Mean, Pooling::Mean, Pooling::First, Pooling::Last};
    const std::size_t number = config.count("pooling_type");
    if (constexpr std::size_t ranking = 4; number == ranking && hasClassifier(config.checkpoint()))
        return;
    if (number >= inOrder.size())
        config.refuse("pooling_type", "so it gives no vectors, and it has no head to rank with");
    conventions.pooling = inOrder[number];
    conventions.statesPooling = number > 0;
    conventions.normalizes = config.flag("normalize_embeddings", true);
}

Pooling poolingIn(const Metadata& settings) {
    std::vector<std::string> modes = settings.get<std::vector<std::string>>("pooling_mode", {});
    for (const std::string& key : settings.keys())
        if (constexpr std::string_view flag = "pooling_mode_"; key.starts_with(flag) && settings.get(key, false))
            modes.push_back(key.substr(flag.size()));
    const std::map<std::string, Pooling> known{{"mean", Pooling::Mean},     {"mean_tokens", Pooling::Mean},
                                               {"cls", Pooling::First},     {"cls_token", Pooling::First},
                                               {"max", Pooling::Largest},   {"max_tokens", Pooling::Largest},
                                               {"lasttoken", Pooling::Last}};
    if (modes.size() != 1 || !known.contains(modes.front()) || !settings.get("include_prompt", true))
        fail("{} asks for a kind of pooling that Parlor does not support. It has the mean, the maximum, the first "
             "token and the last.",
             settings.source());
    return known.at(modes.front());
}

/// Parlor's own downloads have no subfolders, so there "1_Pooling/config.json" is "1_Pooling.config.json".
Metadata settingsOfModule(const fs::path& folder, const std::string& module) {
    const fs::path place = folder / pathFromUtf8(module).filename();
    for (const fs::path& file : {place / "config.json", fs::path(place) += ".config.json"})
        if (std::error_code ignored; fs::exists(file, ignored))
            return Metadata::read(file);
    fail("{} has no {}/config.json. Download it from the model's page into this folder.", folder, module);
}

/// The steps that sentence-transformers runs.
std::vector<Metadata> modulesOf(const fs::path& folder) try {
    std::vector<Metadata> modules;
    if (std::error_code ignored; !fs::exists(folder / "modules.json", ignored))
        return modules;
    const MappedFile file(folder / "modules.json");
    checkJson(toUtf8(file.path()), file.text(), {.bytes = 1'000'000, .values = 10'000});
    for (const nlohmann::json& module : nlohmann::json::parse(file.text()))
        modules.emplace_back(module, toUtf8(file.path()));
    return modules;
} catch (const nlohmann::json::exception& error) {
    refuseJson(toUtf8(folder / "modules.json"), error);
}

void readFolderConventions(const fs::path& folder, EmbeddingConventions& conventions) {
    for (const Metadata& module : modulesOf(folder)) {
        const auto type = module.get<std::string>("type");
        if (type.ends_with(".Pooling")) {
            conventions.pooling = poolingIn(settingsOfModule(folder, module.get<std::string>("path")));
            conventions.statesPooling = true;
        } else if (type.ends_with(".Normalize")) {
            conventions.normalizes = true;
        } else if (!type.ends_with(".Transformer")) {
            fail("{} has the step {:.100}, which Parlor does not support.", module.source(), type);
        }
    }

    const Metadata settings = Metadata::read(folder / "sentence_bert_config.json");
    const double usual = Metadata::read(folder / "tokenizer_config.json").get("model_max_length", 1e9);
    conventions.longestText = static_cast<std::size_t>(std::clamp(settings.get("max_seq_length", usual), 0.0, 1e9));
    conventions.lowersCase = settings.get("do_lower_case", false);

    const Metadata usage = Metadata::read(folder / "config_sentence_transformers.json");
    const auto prefix = [prompts = usage.child("prompts")](std::initializer_list<std::string> names) {
        for (const std::string& name : names)
            if (auto text = prompts.get<std::string>(name, ""); !text.empty())
                return text;
        return std::string();
    };
    const auto usualName = usage.get<std::string>("default_prompt_name", "");
    conventions.plainPrefix = prefix({usualName});
    conventions.queryPrefix = prefix({"query", usualName});
    conventions.passagePrefix = prefix({"document", "passage", "corpus", usualName});
}

} // namespace

EmbeddingConventions readConventions(const Checkpoint& checkpoint, const std::string& name) {
    const Config config(checkpoint);
    EmbeddingConventions conventions;
    if (config.isGguf())
        readGgufConventions(config, conventions);
    else
        readFolderConventions(checkpoint.path, conventions);
    if (conventions.queryPrefix.empty() && conventions.passagePrefix.empty()) {
        const auto ownName = checkpoint.config.get<std::string>("general.name", "");
        takeKnownPrefixes(fmt::format("{} {:.200} {:.200}", config.architecture(), name, ownName), conventions);
    }
    return conventions;
}

} // namespace parlor
