#include "engine/formats/impostors.h"
#include "tests/engine/models/model_copy.h"
#include "tests/engine/models/reference_run.h"
#include "tests/support/test_data.h"

#include <QTest>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <cstring>

using namespace parlor;
using namespace parlor::test;
using Json = nlohmann::json;

namespace {

namespace fs = std::filesystem;

void replaceIn(const fs::path& file, const char* text, const char* replacement) {
    writeFile(file, QByteArray::fromStdString(readFile(file)).replace(text, replacement).toStdString());
}

/// Makes a copy's model the text model of a vision model, with its tensors under `root`.
void wrap(const ModelCopy& copy, const std::string& root, const std::string& extraTensor = "vision_tower.bias") {
    const fs::path config = copy.path() / "config.json";
    const Json outer{
        {"model_type", "seer"}, {"text_config", Json::parse(readFile(config))}, {"vision_config", Json::object()}};
    writeFile(config, outer.dump());

    const fs::path weights = copy.path() / "model.safetensors";
    const std::string bytes = readFile(weights);
    std::uint64_t size = 0;
    std::memcpy(&size, bytes.data(), sizeof size);
    const std::string data = bytes.substr(sizeof size + size);
    const Json entries = Json::parse(bytes.substr(sizeof size, size));
    Json renamed{{extraTensor, {{"dtype", "F32"}, {"shape", {1}}, {"data_offsets", {data.size(), data.size() + 4}}}}};
    for (const auto& [name, entry] : entries.items())
        if (!name.starts_with("__"))
            renamed[root + name] = entry;
    const std::string header = renamed.dump();
    size = header.size();
    writeFile(weights, std::string(reinterpret_cast<const char*>(&size), sizeof size) + header + data + "1234");
}

/// All of its data is a hole, which takes no room on the disk.
void writeHollowWeights(const fs::path& file, const Json& tensors) {
    Json entries;
    std::uint64_t end = 0;
    for (const auto& [pattern, tensor] : tensors.items()) {
        std::uint64_t bytes = 2;
        for (const Json& size : tensor["shape"])
            bytes *= size.get<std::uint64_t>();
        for (const Json& layer : tensor["layers"].empty() ? Json::array({0}) : tensor["layers"]) {
            entries[fmt::format(fmt::runtime(pattern), layer.get<int>())] = {
                {"dtype", "BF16"}, {"shape", tensor["shape"]}, {"data_offsets", {end, end + bytes}}};
            end += bytes;
        }
    }
    const std::string header = entries.dump();
    const std::uint64_t size = header.size();
    writeFile(file, std::string(reinterpret_cast<const char*>(&size), sizeof size) + header);
    // MinGW's fs::resize_file stops at 2 GB.
    QVERIFY(QFile(file).resize(static_cast<qint64>(sizeof size + size + end)));
}

std::string verdictOn(const fs::path& path) try {
    return ModelFile(path, ModelFile::Use::Tokens).info().name + " runs";
} catch (const WrongKind& error) {
    return error.verdict();
}

} // namespace

class ConversionsTest : public QObject {
    Q_OBJECT

private slots:
    void eachConvertersFileGivesTransformersLogits_data() {
        QTest::addColumn<fs::path>("path");
        for (const auto& entry : fs::directory_iterator(referenceData("conversions")))
            QTest::newRow(entry.path().stem().string().c_str()) << entry.path();
    }

    void eachConvertersFileGivesTransformersLogits() {
        QFETCH(fs::path, path);
        const std::string model = path.stem().stem().string();
        const ReferenceRun run = referenceRun(model);
        VERIFY_CLOSE(logitsOf(path, run), run.logits);
        // The tuned kernels pack the weights, which must come out as those of the usual file do.
        if (model.ends_with("_q8") || model.ends_with("_mxfp4")) {
            const Setup tuned{.compute = Compute::Auto, .batch = 7};
            VERIFY_CLOSE(logitsOf(path, run, tuned), logitsOf(tinyModel(model) / "model.gguf", run, tuned));
        }
    }

    void aPublishedModelHasTheTensorsThatTransformersGivesIt_data() {
        QTest::addColumn<std::string>("described");
        for (const Json models = Json::parse(readFile(referenceData("published.json")));
             const auto& [name, model] : models.items())
            QTest::newRow(name.c_str()) << model.dump();
    }

    void aPublishedModelHasTheTensorsThatTransformersGivesIt() {
        QFETCH(std::string, described);
        const Json model = Json::parse(described);
        const QTemporaryDir folder;
        const fs::path path = folder.path().toStdString();
        writeFile(path / "config.json", model["config"].dump());
        writeHollowWeights(path / "model.safetensors", model["tensors"]);
        QCOMPARE(ModelFile(path, ModelFile::Use::Tokens).info().parameters,
                 model["matrix_weights"].get<std::uint64_t>());
    }

    void gemma3WithoutItsEpsilonHasThePublishedOne() {
        for (const char* model : {"gemma3", "gemma3_small"}) {
            const ModelCopy copy(model);
            replaceIn(copy.path() / "model.gguf", "layer_norm_rms_epsilon", "______________________");
            const ReferenceRun run = referenceRun(model);
            VERIFY_CLOSE(logitsOf(copy.path() / "model.gguf", run), run.logits);
        }
    }

    void aVisionModelAroundAWholeTextModelRuns() {
        const ModelCopy copy("qwen2");
        wrap(copy, "language_model.");
        const ReferenceRun run = referenceRun("qwen2");
        VERIFY_CLOSE(logitsOf(copy.path(), run), run.logits);
    }

    void aVisionModelThatCannotRunIsCalledThat() {
        const std::function<void(const ModelCopy&)> changes[] = {
            [](const ModelCopy& copy) { wrap(copy, "model.text_"); },
            [](const ModelCopy& copy) { wrap(copy, "language_model.", "image_newline"); },
            [](const ModelCopy& copy) {
                copy.patchConfig(R"({"num_hidden_layers": 3})");
                wrap(copy, "language_model.");
            },
            [](const ModelCopy& copy) {
                copy.patchConfig(R"({"hidden_size": null})");
                wrap(copy, "language_model.");
            },
            [](const ModelCopy& copy) {
                copy.patchConfig(R"({"model_type": "seer_text"})");
                wrap(copy, "language_model.");
            }};
        for (const auto& change : changes) {
            const ModelCopy copy("qwen2");
            change(copy);
            VERIFY_CONTAINS(verdictOn(copy.path()), "is a vision model of the architecture \"seer\"");
        }
    }

    void aGgufVisionModelThatCannotRunIsCalledThat() {
        const QTemporaryDir folder;
        const fs::path file = folder.filePath("model.gguf").toStdString();
        fs::copy(referenceData("conversions/gemma3.ollama.gguf"), file);
        replaceIn(file, "gemma3", "mllama");
        VERIFY_CONTAINS(verdictOn(file), "is a vision model of the architecture \"mllama\"");
    }

    void aTowerAloneIsCalledThat() {
        const ModelCopy copy("qwen2");
        wrap(copy, "vision_model.");
        VERIFY_CONTAINS(verdictOn(copy.path()), "vision model alone");
    }

    void aKnownVisionFamilyThatLacksATensorNamesIt() {
        const ModelCopy copy("gemma3");
        copy.patchConfig(R"({"num_hidden_layers": 8})");
        VERIFY_CONTAINS(errorFrom([&] { verdictOn(copy.path()); }), "has no tensor");
    }

    void refusesWeightsThatNeedRotatedActivations() {
        const ModelCopy copy("qwen35");
        const fs::path gguf = copy.path() / "model.gguf";
        replaceIn(gguf, "qwen35.ssm.conv_kernel", "prism.hadamard.version");
        writeFile(copy.path() / "hadamard_packing.json", "{}");
        for (const fs::path& path : {gguf, copy.path()})
            VERIFY_CONTAINS(errorFrom([&] { verdictOn(path); }), "Hadamard");
    }
};

QTEST_APPLESS_MAIN(ConversionsTest)
#include "conversions_test.moc"
