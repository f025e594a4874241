#include "tests/engine/models/conversation.h"
#include "tests/support/test_data.h"

#include <QTest>
#include <nlohmann/json.hpp>

#include <numeric>

using namespace parlor;
using namespace parlor::test;
using Json = nlohmann::json;
using Tokens = std::vector<Token>;

namespace {

const LoadOptions exact{.compute = Compute::Blas, .threads = 1};

void writeSettings(const ModelCopy& copy, const Json& settings) {
    writeFile(copy.path() / "generation_config.json", settings.dump());
}

ModelFile llamaWith(const ModelCopy& copy, const Json& settings) {
    writeSettings(copy, settings);
    return ModelFile(copy.path());
}

Tokens replyOf(Engine& engine, const Tokens& prompt, const ReplyOptions& options) {
    Session session(engine, {.cache = CacheType::F32});
    session.startCompletion(prompt, options);
    return finishReply(session).tokens;
}

bool isOdd(Token token) {
    return token % 2 != 0;
}

/// Half of the vocabulary.
Json oddTokensSuppressed() {
    Tokens tokens(301);
    std::iota(tokens.begin(), tokens.end(), 0);
    std::erase_if(tokens, std::not_fn(isOdd));
    return {{"suppress_tokens", tokens}};
}

} // namespace

class LogitRulesTest : public QObject {
    Q_OBJECT

    const Json reference_ = Json::parse(readFile(referenceData("generation.json"))).at("rules");
    const Tokens prompt_ = reference_.at("prompt");
    const ReplyOptions greedy_{.sampling = {.temperature = 0}, .maxTokens = reference_.at("most_tokens").get<int>()};

    const Json& caseNamed(const std::string& name) const { return reference_.at("cases").at(name); }

private slots:
    void aGreedyReplyIsTransformers_data() {
        QTest::addColumn<std::string>("name");
        for (const auto& item : reference_.at("cases").items())
            QTest::newRow(item.key().c_str()) << item.key();
    }

    void aGreedyReplyIsTransformers() {
        QFETCH(std::string, name);
        const ModelCopy copy("llama");
        const ModelFile file = llamaWith(copy, caseNamed(name).at("settings"));
        // It guesses by the model's own logits, and so proposes what the rules forbid.
        LoadOptions drafted = exact;
        drafted.draft = &file;
        for (const LoadOptions& options : {exact, drafted}) {
            Engine engine(file, options);
            QCOMPARE(replyOf(engine, prompt_, greedy_), caseNamed(name).at("reply").get<Tokens>());
        }
    }

    void withoutTheirOwnFileTheRulesAreInConfigJson() {
        const ModelCopy copy("llama");
        copy.patchConfig(caseNamed("suppress_tokens").at("settings").dump());
        Engine engine(ModelFile(copy.path()), exact);
        QCOMPARE(replyOf(engine, prompt_, greedy_), caseNamed("suppress_tokens").at("reply").get<Tokens>());
    }

    void aGgufFilesSuppressedTokensAreNeverChosen() {
        Engine engine(ModelFile(referenceData("conversions/llama.suppressing.gguf")), exact);
        QCOMPARE(replyOf(engine, prompt_, greedy_), caseNamed("suppress_tokens").at("reply").get<Tokens>());
    }

    void aSuppressedTokenIsNeitherSampledNorOffered() {
        const ModelCopy copy("llama");
        Engine engine(llamaWith(copy, oddTokensSuppressed()), exact);
        Session session(engine);
        const Sampling unfiltered{.temperature = 50, .topK = 0, .topP = 1, .minP = 0, .seed = 1};
        for (const Sampling& sampling : {unfiltered, Sampling{.topK = 300, .repeatPenalty = 2, .seed = 2}}) {
            session.startCompletion(prompt_,
                                    {.sampling = sampling, .maxTokens = 200, .ignoreEnd = true, .alternatives = 200});
            for (Step step; !step.stop;) {
                step = session.step();
                QVERIFY(!isOdd(step.token.value_or(1)));
                const auto offered = step.odds.value_or(Odds()).likeliest;
                QCOMPARE(offered.size(), 151U);
                QVERIFY(std::ranges::none_of(offered, isOdd, &Odds::Entry::token));
            }
        }
    }

    void aSchemaNeverBringsBackASuppressedToken() {
        const auto answer = [](const char* schema) {
            Conversation chat("llama", 256, 64, [](const ModelCopy& copy) {
                const auto vocabulary = Json::parse(readFile(copy.path() / "tokenizer.json")).at("model").at("vocab");
                Json digits = Json::array();
                for (const char* digit : {"1", "2", "3", "4", "5", "6", "8", "9"})
                    digits.push_back(vocabulary.at(digit));
                writeSettings(copy, {{"suppress_tokens", digits}});
            });
            chat.options.maxTokens = 100;
            chat.chat.jsonSchema = schema;
            return chat.ask("Hello").text;
        };
        QCOMPARE(Json::parse(answer(R"({"enum": [1, 2, 3, 4, 5, 6, 7, 8, 9]})")).dump(), "7");
        VERIFY_CONTAINS(errorFrom([&] { answer(R"({"enum": [1, 2]})"); }), "no token");
    }

    void aModelThatAsksNotToSampleIsGreedy() {
        const ModelCopy copy("llama");
        QCOMPARE(llamaWith(copy, {{"do_sample", false}, {"temperature", 0.5}}).info().recommended.temperature, 0.0F);
        QCOMPARE(llamaWith(copy, {{"do_sample", true}, {"temperature", 0.5}}).info().recommended.temperature, 0.5F);
        const ModelFile quoted = llamaWith(copy, {{"do_sample", "false"}, {"temperature", 0.5}});
        QCOMPARE(quoted.info().recommended.temperature, 0.0F);
        VERIFY_CONTAINS(quoted.info().notices.at(0), "do_sample");
    }

    void namesTheSettingsThatAreNotApplied() {
        const ModelCopy copy("llama");
        QVERIFY(llamaWith(copy, {{"typical_p", 1.0}, {"num_beams", 1}, {"top_h", nullptr}}).info().notices.empty());
        VERIFY_CONTAINS(llamaWith(copy, {{"typical_p", 0.9}, {"num_beams", 4}}).info().notices.at(0),
                        "typical_p, num_beams");
    }

    void aRuleOfTheWrongFormIsNamedAndTheRestApply() {
        const ModelCopy copy("llama");
        for (const char* settings :
             {R"({"suppress_tokens": ["a"]})", R"({"bad_words_ids": [3]})", R"({"bad_words_ids": [[[3]]]})",
              R"({"sequence_bias": [[[3]]]})", "{\"sequence_bias\": {\"(1,)\": -1}}", R"({"top_k": "40"})"}) {
            const Json parsed = Json::parse(settings);
            VERIFY_CONTAINS(llamaWith(copy, parsed).info().notices.at(0), parsed.begin().key());
        }
        Json settings = oddTokensSuppressed();
        settings["min_length"] = "long";
        Engine engine(llamaWith(copy, settings), exact);
        const Tokens reply = replyOf(engine, prompt_, greedy_);
        QVERIFY(!reply.empty() && std::ranges::none_of(reply, isOdd));
    }

    void saysWhenTheRulesLeaveNoToken() {
        const ModelCopy copy("llama");
        Tokens all(301);
        std::iota(all.begin(), all.end(), 0);
        Engine engine(llamaWith(copy, {{"suppress_tokens", all}}), exact);
        VERIFY_CONTAINS(errorFrom([&] { replyOf(engine, prompt_, greedy_); }), "forbid every token");
    }
};

QTEST_APPLESS_MAIN(LogitRulesTest)
#include "logit_rules_test.moc"
