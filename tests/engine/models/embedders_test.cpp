#include "engine/session/embedder.h"
#include "engine/session/model_checks.h"
#include "tests/support/test_data.h"

#include <QTemporaryDir>
#include <QTest>
#include <nlohmann/json.hpp>

#include <cmath>
#include <numeric>

using namespace parlor;
using namespace parlor::test;
namespace fs = std::filesystem;

namespace {

using Vector = std::vector<float>;
using Texts = std::vector<std::string>;
const EmbedderOptions exact{.compute = Compute::Blas, .threads = 1, .isExact = true};

fs::path embedderFolder(const std::string& name) {
    return referenceData("embedders") / name;
}

nlohmann::json expectedOf(const std::string& name) {
    return nlohmann::json::parse(readFile(embedderFolder(name) / "expected.json"));
}

double dot(const Vector& some, const Vector& other) {
    return std::inner_product(some.begin(), some.end(), other.begin(), 0.0);
}

double cosine(const Vector& some, const Vector& other) {
    return some.size() == other.size() ? dot(some, other) / std::sqrt(dot(some, some) * dot(other, other)) : 0;
}

/// A folder to change.
struct EmbedderCopy {
    explicit EmbedderCopy(const std::string& name, const std::string& as = "copy")
        : path(fs::path(scratch.path().toStdString()) / as) {
        fs::copy(embedderFolder(name), path, fs::copy_options::recursive);
    }
    std::string error() const {
        return errorFrom([&] { EmbedderFile{path}; });
    }
    void set(const char* file, const char* key, const nlohmann::json& value) const {
        auto json = nlohmann::json::parse(readFile(path / file));
        json[key] = value;
        writeFile(path / file, json.dump());
    }

    QTemporaryDir scratch;
    fs::path path;
};

Embedding embedOne(const fs::path& model, const std::string& text, Embedder::Purpose purpose = {}) {
    return Embedder(EmbedderFile(model), exact).embed({&text, 1}, purpose).front();
}

} // namespace

class EmbeddersTest : public QObject {
    Q_OBJECT

    static void addModels() {
        QTest::addColumn<QString>("name");
        QTest::addColumn<bool>("isGguf");
        for (const char* name : {"bert", "bert_cased", "xlm_roberta", "nomic_bert", "qwen3"})
            for (const bool isGguf : {false, true})
                QTest::addRow("%s %s", name, isGguf ? "GGUF" : "folder") << name << isGguf;
    }

    static std::string name() {
        QFETCH(const QString, name);
        return name.toStdString();
    }

    static fs::path model() {
        QFETCH(const bool, isGguf);
        return embedderFolder(name()) / (isGguf ? "model.gguf" : "");
    }

private slots:
    void tokensEqualTransformers_data() { addModels(); }
    void tokensEqualTransformers() {
        const nlohmann::json expected = expectedOf(name());
        const ModelTokenizer tokenizer(model());
        for (std::size_t index = 0; const std::vector<Token> tokens : expected["tokens"])
            QCOMPARE(tokenizer.tokenize(expected["texts"][index++].get<std::string>()), tokens);
    }

    void vectorsEqualSentenceTransformers_data() { addModels(); }
    void vectorsEqualSentenceTransformers() {
        QFETCH(const bool, isGguf);
        const nlohmann::json expected = expectedOf(name());
        for (const auto& [options, least] : {std::pair{exact, 0.99999}, {{.threads = 2}, 0.999}}) {
            const auto embeddings = Embedder(EmbedderFile(model()), options).embed(expected["texts"].get<Texts>());
            QCOMPARE(embeddings.size(), expected["plain"].size());
            for (std::size_t index = 0; const Vector vector : expected["plain"]) {
                const Vector& ours = embeddings[index++].vector;
                QCOMPARE_GE(cosine(ours, vector), least);
                // GGUF does not record that a model leaves its vectors unscaled.
                QCOMPARE_LT(std::abs(std::sqrt(dot(ours, ours) / (isGguf ? 1 : dot(vector, vector))) - 1), 2e-3);
            }
            QCOMPARE(embeddings.back().isCut, name() != "nomic_bert");
            QVERIFY(!embeddings.front().isCut);
        }
    }

    void prefixesAreThoseOfTheFolder() {
        for (const char* each : {"xlm_roberta", "qwen3"}) {
            const nlohmann::json expected = expectedOf(each);
            const std::string text = expected["texts"][0];
            const auto as = [&](Embedder::Purpose purpose) {
                return embedOne(embedderFolder(each), text, purpose).vector;
            };
            QCOMPARE_GE(cosine(as(Embedder::Purpose::Query), expected["query"][0]), 0.99999);
            QCOMPARE_GE(cosine(as(Embedder::Purpose::Passage), expected["passage"][0]), 0.99999);
            QCOMPARE_LT(cosine(expected["query"][0], expected["passage"][0]), 0.999);
        }
    }

    void aFamilyWhoseFilesHaveNoPrefixesIsKnownByName() {
        const EmbedderCopy e5("bert", "e5-small-v2");
        QCOMPARE(embedOne(e5.path, "rock", Embedder::Purpose::Query).vector, embedOne(e5.path, "query: rock").vector);
        QCOMPARE(embedOne(e5.path, "rock", Embedder::Purpose::Passage).vector,
                 embedOne(e5.path, "passage: rock").vector);
    }

    void theEndOfALongPassageCounts() {
        const std::string text = expectedOf("bert")["texts"].back();
        const auto as = [&](const char* end, Embedder::Purpose purpose) {
            return embedOne(embedderFolder("bert"), text + end, purpose);
        };
        QCOMPARE(as("ship", {}).vector, as("stand", {}).vector);
        QVERIFY(as("ship", Embedder::Purpose::Passage).vector != as("stand", Embedder::Purpose::Passage).vector);
        QVERIFY(!as("ship", Embedder::Purpose::Passage).isCut);
    }

    void stopEndsTheWork() {
        const std::stop_source stop;
        stop.request_stop();
        for (const char* each : {"bert", "qwen3"})
            QVERIFY_THROWS_EXCEPTION(
                Cancelled, Embedder(EmbedderFile(embedderFolder(each))).embed(Texts{"a"}, {}, stop.get_token()));
        QVERIFY_THROWS_EXCEPTION(
            Cancelled, Embedder(EmbedderFile(embedderFolder("bert_reranker"))).rank("a", Texts{"b"}, stop.get_token()));
    }

    void scoresEqualCrossEncoder_data() {
        QTest::addColumn<QString>("name");
        QTest::addColumn<bool>("isGguf");
        QTest::newRow("BERT folder") << "bert_reranker" << false;
        QTest::newRow("XLM-RoBERTa folder") << "xlm_roberta_reranker" << false;
        QTest::newRow("XLM-RoBERTa GGUF") << "xlm_roberta_reranker" << true;
    }
    void scoresEqualCrossEncoder() {
        const nlohmann::json expected = expectedOf(name());
        const EmbedderFile file(model());
        QVERIFY(file.info().ranks && !file.info().statesPooling);
        for (const auto& [options, tolerance] : {std::pair{exact, 1e-4}, {{.threads = 2}, 0.02}}) {
            Embedder reranker(file, options);
            for (const nlohmann::json& each : expected["cases"]) {
                const auto ours = reranker.rank(each["query"].get<std::string>(), expected["documents"].get<Texts>());
                QCOMPARE(ours.size(), each["logits"].size());
                for (std::size_t index = 0; index < ours.size(); ++index) {
                    QCOMPARE(ours[index].tokens, each["tokens"][index].get<int>());
                    QCOMPARE(ours[index].isCut, each["is_cut"][index].get<bool>());
                    QCOMPARE_LT(std::abs(ours[index].logit - each["logits"][index].get<double>()), tolerance);
                }
            }
            QVERIFY(reranker.rank("rock", {}).empty());
        }
    }

    void aRerankerOnlyRanks() {
        const fs::path folder = embedderFolder("xlm_roberta_reranker");
        for (const fs::path& path : {folder, folder / "model.gguf"}) {
            VERIFY_CONTAINS(errorFrom([&] { embedOne(path, "rock"); }), "is a reranker");
            VERIFY_CONTAINS(errorFrom([&] { ModelFile{path}; }), "is a reranker");
        }
        Embedder embedder{EmbedderFile(embedderFolder("bert"))};
        QVERIFY(!embedder.info().ranks);
        VERIFY_CONTAINS(errorFrom([&] { embedder.rank("rock", Texts{"ship"}); }), "is not a reranker");
    }

    void whatWouldGiveWrongScoresIsRefused() {
        VERIFY_CONTAINS(errorFrom([] { EmbedderFile{embedderFolder("bert_reranker") / "model.gguf"}; }),
                        "without its pooler");
        const EmbedderCopy copy("bert_reranker");
        copy.set("tokenizer_config.json", "model_max_length", 4);
        VERIFY_CONTAINS(copy.error(), "none for a query and a document");
        copy.set("tokenizer.json", "post_processor", nullptr);
        VERIFY_CONTAINS(copy.error(), "neither [SEP] nor </s>");

        // The head's numbers, as two rows.
        std::string weights = readFile(copy.path / "model.safetensors");
        writeFile(copy.path / "model.safetensors", weights.replace(weights.find("[1,32]"), 6, "[2,16]"));
        VERIFY_CONTAINS(copy.error(), "a classifier with 2 labels");
        copy.set("config.json", "model_type", "modernbert");
        VERIFY_CONTAINS(copy.error(), "Parlor ranks with");
    }

    void whatWouldGiveWrongVectorsIsRefused() {
        VERIFY_CONTAINS(errorFrom([] { EmbedderFile{referenceData("models/llama")}; }), "not an embedding model");
        VERIFY_CONTAINS(errorFrom([] { ModelFile{embedderFolder("qwen3")}; }), "cannot chat");
        QVERIFY(isEmbeddingModel(embedderFolder("qwen3")) && !isEmbeddingModel(referenceData("models/qwen3")));
        const auto errorWith = [](const char* file, const char* key, const nlohmann::json& value) {
            const EmbedderCopy copy("bert");
            copy.set(file, key, value);
            return copy.error();
        };
        VERIFY_CONTAINS(errorWith("config.json", "model_type", "mpnet"), "\"mpnet\"");
        VERIFY_CONTAINS(errorWith("config.json", "position_embedding_type", "relative_key"), "relative_key");
        VERIFY_CONTAINS(errorWith("config.json", "num_hidden_layers", 1), "encoder.layer.1");
        VERIFY_CONTAINS(errorWith("1_Pooling/config.json", "pooling_mode_weightedmean_tokens", true), "pooling");
        VERIFY_CONTAINS(errorWith("sentence_bert_config.json", "max_seq_length", 2), "none for a text");

        const EmbedderCopy copy("bert");
        fs::remove_all(copy.path / "1_Pooling");
        VERIFY_CONTAINS(copy.error(), "1_Pooling/config.json");
        writeFile(copy.path / "modules.json", R"([{"type": "sentence_transformers.models.Dense"}])");
        VERIFY_CONTAINS(copy.error(), "Dense");
    }
};

QTEST_GUILESS_MAIN(EmbeddersTest)
#include "embedders_test.moc"
