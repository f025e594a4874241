#include "engine/base/paths.h"
#include "engine/session/chat_template.h"
#include "engine/session/model_checks.h"
#include "tests/support/test_data.h"

#include <QTemporaryDir>
#include <QTest>
#include <nlohmann/json.hpp>

#include <future>

using namespace parlor;
using namespace parlor::test;
namespace fs = std::filesystem;

/// What the public headers tell of a model that is not loaded. The expected tokens and text are transformers'.
class WithoutWeightsTest : public QObject {
    Q_OBJECT

private slots:
    void anOpenModelsTokenizerOutlivesItsFilesAndServesManyThreads() {
        const fs::path model = copyOfLlama("gone");
        const std::optional<ModelTokenizer> tokenizer = ModelFile(model).info().tokenizer;
        fs::remove_all(model);
        QVERIFY(tokenizer);

        const std::string text = expected_["text"];
        const std::vector<Token> tokens = expected_["completion"]["prompt_tokens"];
        constexpr int rounds = 200;
        std::vector<std::future<int>> threads(4);
        for (std::future<int>& thread : threads)
            thread = std::async(std::launch::async, [&, own = tokenizer] {
                int right = 0;
                for (int round = 0; round < rounds; ++round)
                    right += own && own->tokenize(text) == tokens ? 1 : 0;
                return right;
            });
        for (std::future<int>& thread : threads)
            QCOMPARE(thread.get(), rounds);
    }

    void aVocabularyAloneRendersItsTemplate() {
        const fs::path model = copyOfLlama("vocabulary");
        for (const char* name : {"config.json", "model.safetensors", "model.gguf"})
            QVERIFY(fs::remove(model / name));
        std::vector<Message> messages;
        for (const auto& message : expected_["messages"])
            messages.push_back({message["role"], message["content"]});
        QCOMPARE(ChatTemplate::ofModel(model).render(messages), expected_["rendered"].get<std::string>());
        QCOMPARE(ChatTemplate(ChatTemplate::sourceIn(model)).render(messages),
                 expected_["rendered"].get<std::string>());
    }

    void aNameThatIsNotUtf8KeepsItsBytes() {
        SKIP_ON_WINDOWS("names are not bytes");
        const std::string name = "caf\xE9 \xFF";
        const fs::path model = copyOfLlama(name);
        QCOMPARE(pathFromUtf8(name).string(), name);
        QCOMPARE(ModelFile(model).info().name, name);
        fs::rename(model / "model.gguf", model / (name + ".gguf"));
        QCOMPARE(ModelFile(model / (name + ".gguf")).info().name, name);
        QCOMPARE(errorFrom([&] { const ModelFile missing(model / "東京"); }), model.string() + "/東京 does not exist.");
    }

    void aDescriptionTellsWhatWouldRun() {
        QVERIFY(runsArchitecture("qwen3moe") && runsArchitecture("qwen3_moe"));
        QVERIFY(!runsArchitecture("mamba") && !runsArchitecture("bert"));
        QVERIFY(decodesWeightType("Q4_K") && decodesWeightType("IQ1_S") && !decodesWeightType("Q8_K"));
        QCOMPARE(errorFrom([] { checkQuantization(R"({"model_type": "llama"})"); }), "");
        VERIFY_CONTAINS(errorFrom([] { checkQuantization(R"({"quantization_config": {"quant_method": "hqq"}})"); }),
                        "hqq");
        VERIFY_CONTAINS(errorFrom([] { checkQuantization("{"); }), "is not valid JSON");
    }

    void aSafetensorsFilesFirstEightBytesTellItsHeadersEnd() {
        const fs::path start = folder() / "start.part";
        const std::string length("\x10\x01\0\0\0\0\0\0", 8);
        writeFile(start, length.substr(0, 7));
        QVERIFY(!headerBytes(start, WeightsFormat::Safetensors));
        writeFile(start, length);
        QCOMPARE(headerBytes(start, WeightsFormat::Safetensors).value_or(0), 8U + 0x110);
    }

private:
    fs::path folder() const { return folder_.path().toStdString(); }

    fs::path copyOfLlama(const std::string& name) const {
        fs::copy(referenceData("models/llama"), folder() / name);
        return folder() / name;
    }

    const QTemporaryDir folder_;
    const nlohmann::json expected_ = nlohmann::json::parse(readFile(referenceData("cli/cases.json")));
};

QTEST_APPLESS_MAIN(WithoutWeightsTest)
#include "without_weights_test.moc"
