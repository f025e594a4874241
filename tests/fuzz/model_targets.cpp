#include "engine/base/fail.h"
#include "engine/formats/checkpoint.h"
#include "engine/session/embedder.h"
#include "engine/session/model_checks.h"
#include "engine/session/session.h"
#include "tests/fuzz/target.h"
#include "tests/fuzz/text_use.h"
#include "tests/support/test_data.h"

#include <algorithm>
#include <array>

namespace parlor::fuzz {
namespace {

namespace fs = std::filesystem;
using test::readFile;
using test::referenceData;
using test::writeFile;

/// The tiny checkpoints that run, by their folders' names.
const std::map<std::string, fs::path, std::less<>>& tinyModels() {
    static const auto models = [] {
        std::map<std::string, fs::path, std::less<>> found;
        for (const char* group : {"models", "foreign"})
            for (const auto& entry : fs::directory_iterator(referenceData(group)))
                if (const std::string name = entry.path().filename(); !name.starts_with("refused"))
                    found[name] = entry.path();
        return found;
    }();
    return models;
}

const fs::path& tinyModel(std::string_view name) {
    const auto found = tinyModels().find(name);
    if (found == tinyModels().end())
        fail("The input names no model.");
    return found->second;
}

/// Inputs are headers alone, so that no mutation is spent on a weight.
void appendZeroWeights(const fs::path& file) {
    fs::resize_file(file, fs::file_size(file) + 1'000'000);
}

/// Loads a model, and reads a batch and then single tokens, past the end of its cache.
void runModel(const fs::path& path) {
    const ModelFile file(path, ModelFile::Use::Tokens);
    Engine engine(file, {.threads = 1});
    Session session(engine, {.context = 4, .batch = 3});
    const std::array prompt{0, file.info().vocabulary - 1, 0};
    session.startCompletion(prompt, {.sampling = file.info().recommended, .maxTokens = 3, .ignoreEnd = true});
    while (!session.step().stop) {
    }
}

void runEmbedder(const fs::path& path) {
    const std::vector<std::string> texts{"", "Hello ﬁne wörld… 東京", std::string(300, '.')};
    Embedder embedder(EmbedderFile(path), {.threads = 1});
    if (embedder.info().ranks)
        embedder.rank(texts[1], texts);
    else
        embedder.embed(texts, Embedder::Purpose::Passage);
}

/// A header. If it ends in a separator, the file ends there too.
void runGguf(std::string_view input) {
    const fs::path file = freshFolder() / "model.gguf";
    writeFile(file, input);
    if (!input.ends_with(separator))
        appendZeroWeights(file);
    if (const Checkpoint checkpoint = openCheckpoint(file); checkpoint.tensors.empty())
        useText(checkpoint, "Hello <s> wörld's 123\n\n 東京");
    else if (isEmbeddingModel(file))
        runEmbedder(file);
    else
        runModel(file);
}

Inputs ggufSeeds() {
    Inputs seeds{readFile(referenceData("tokenizers/pieces.gguf"))};
    std::vector files{referenceData("small_types/model.gguf"), referenceData("small_types/prism.gguf")};
    for (const auto& [name, folder] : tinyModels())
        if (fs::exists(folder / "model.gguf"))
            files.push_back(folder / "model.gguf");
    for (const auto& entry : fs::directory_iterator(referenceData("embedders")))
        if (entry.path().filename() != "bert_reranker") // Its GGUF file is one that must be refused.
            files.push_back(entry.path() / "model.gguf");
    for (const fs::path& file : files) {
        const Checkpoint checkpoint = openCheckpoint(file);
        const MappedFile& whole = *checkpoint.files.front();
        auto headerSize = std::ssize(whole.bytes());
        for (const auto& [name, tensor] : checkpoint.tensors)
            headerSize = std::min(headerSize, tensor.bytes.data() - whole.bytes().data());
        seeds.emplace_back(whole.text().substr(0, headerSize));
    }
    return seeds;
}

/// The model whose config.json it goes with, a header, an index of shards, and bytes to put in place of the header's
/// length and the weights.
void runSafetensors(std::string_view input) {
    const fs::path folder = freshFolder();
    fs::create_symlink(tinyModel(takeSection(input)) / "config.json", folder / "config.json");
    const std::string header(takeSection(input));
    const std::uint64_t length = header.size();
    writeSections(input, folder, {"model.safetensors.index.json"});
    const fs::path file = folder / "model-00001-of-00001.safetensors";
    writeFile(file, std::string(input.empty() ? std::string_view(reinterpret_cast<const char*>(&length), sizeof length)
                                              : input) +
                        header);
    if (input.empty())
        appendZeroWeights(file);
    runModel(folder);
}

Inputs safetensorsSeeds() {
    Inputs seeds;
    for (const auto& [name, folder] : tinyModels()) {
        const std::string bytes = readFile(folder / "model.safetensors");
        std::uint64_t length = 0;
        bytes.copy(reinterpret_cast<char*>(&length), sizeof length);
        const char* index = name == "llama" ? R"({"weight_map": {"a": "model-00001-of-00001.safetensors"}})" : "";
        seeds.push_back(joinSections({name, bytes.substr(sizeof length, length), index}));
    }
    return seeds;
}

/// The model whose weights it goes with, and three files of settings.
void runConfig(std::string_view input) {
    const fs::path folder = freshFolder();
    fs::create_symlink(tinyModel(takeSection(input)) / "model.safetensors", folder / "model.safetensors");
    writeSections(input, folder, {"config.json", "generation_config.json", "quantize_config.json"});
    runModel(folder);
}

Inputs configSeeds() {
    Inputs seeds{joinSections({"llama_one_layer", readFile(tinyModel("llama_one_layer") / "config.json"),
                               readFile(referenceData("files/whole/generation_config.json")), R"({"bits": 4})"})};
    for (const auto& [name, folder] : tinyModels()) {
        seeds.push_back(joinSections({name, readFile(folder / "config.json")}));
        if (fs::exists(folder / "resaved/config.json") && !fs::exists(folder / "resaved/model.safetensors"))
            seeds.push_back(joinSections({name, readFile(folder / "resaved/config.json")}));
    }
    return seeds;
}

} // namespace

const Target gguf{"gguf", runGguf, ggufSeeds};
const Target safetensors{"safetensors", runSafetensors, safetensorsSeeds};
const Target config{"config", runConfig, configSeeds};

} // namespace parlor::fuzz
