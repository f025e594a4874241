#include "tests/engine/models/conversation.h"
#include "tests/support/test_data.h"

#include <QTest>
#include <nlohmann/json.hpp>

using namespace parlor;
using namespace parlor::test;
using Tokens = std::vector<Token>;

namespace {

const std::string model = "phi3_chat";
constexpr std::size_t originalContext = 64;
const LoadOptions exact{.compute = Compute::Blas, .threads = 1};

ModelFile fileOf(const std::filesystem::path& path = tinyModel(model)) {
    return ModelFile(path, ModelFile::Use::Tokens);
}

nlohmann::json greedyCase() {
    return nlohmann::json::parse(readFile(referenceData("generation.json"))).at("long_rope");
}

/// Greedy among the tokens that are new, as the reference is.
ReplyOptions upTo(std::size_t tokens) {
    return {.sampling = {.temperature = 0, .repeatLastN = -1, .presencePenalty = 100},
            .maxTokens = static_cast<int>(tokens)};
}

/// The first `promptLength` of some tokens, and the model's reply in place of the rest.
Tokens completed(Session& session, Tokens tokens, std::size_t promptLength) {
    const ReplyOptions options = upTo(tokens.size() - promptLength);
    tokens.resize(promptLength);
    session.startCompletion(tokens, options);
    std::ranges::copy(finishReply(session).tokens, std::back_inserter(tokens));
    return tokens;
}

/// Makes the cache hold a run but for its last token, and returns that token's logits.
std::vector<Row> lastRowOf(Session& session, const ReferenceRun& run) {
    session.startCompletion(std::span(run.tokens).first(run.tokens.size() - 1), upTo(0));
    finishReply(session);
    return logitsOf(session, std::span(run.tokens).last(1));
}

} // namespace

class LongRopeTest : public QObject {
    Q_OBJECT

    const Tokens greedy_ = greedyCase().at("tokens");
    const std::size_t promptLength_ = greedyCase().at("prompt_length");

private slots:
    void aReplyIsTransformersOnBothSidesOfTheOriginalContext() {
        for (const std::filesystem::path& path : {tinyModel(model), tinyModel(model) / "model.gguf"}) {
            Engine engine(fileOf(path), exact);
            for (const auto& [context, batch] : {std::pair{0, 0}, {90, 7}, {4096, 1}}) {
                Session session(engine, {.context = context, .batch = batch, .cache = CacheType::F32});
                QCOMPARE(completed(session, greedy_, promptLength_), greedy_);
                QCOMPARE(session.progress().readTokens, static_cast<int>(promptLength_));
            }
        }
    }

    void guessesNeverReachAcrossTheOriginalContext() {
        const ModelFile file = fileOf();
        LoadOptions options = exact;
        options.draft = &file;
        Engine engine(file, options);
        int accepted = 0;
        for (std::size_t length = originalContext - 6; length < originalContext + 2; ++length) {
            Session session(engine, {.batch = 16, .cache = CacheType::F32});
            QCOMPARE(completed(session, greedy_, length), greedy_);
            accepted += session.progress().acceptedTokens;
        }
        QCOMPARE_GT(accepted, 0);
    }

    void aShortSequenceHasTheShortFactorsInALargeCache() {
        ReferenceRun run = referenceRun(model, "short");
        run.context = 1024;
        VERIFY_CLOSE(logitsOf(tinyModel(model), run), run.logits);
    }

    void growingPastTheOriginalContextReadsEverythingAgain() {
        Engine engine(fileOf(), exact);
        for (const char* name : {"plain", "ring"}) {
            const ReferenceRun run = referenceRun(model, name);
            Session session(engine, {.context = run.context, .batch = 7, .cache = CacheType::F32, .sinks = run.sinks});
            logitsOf(session, std::span(run.tokens).first(originalContext));
            const std::vector<Row> rows = logitsOf(session, std::span(run.tokens).subspan(originalContext));
            QCOMPARE(rows.size(), run.tokens.size() - originalContext);
            VERIFY_CLOSE({rows.back()}, {run.logits.back()});
        }
    }

    void aReplyThatPassesItInAWrappedRingEqualsAColdRead() {
        Conversation chat(model, 40, 7, allowOnlyWords);
        chat.options.maxTokens = 60;
        const FinishedReply reply = chat.ask("1");
        QCOMPARE_LT(chat.promptTokens(), 40);
        QCOMPARE_LT(chat.errorAgainstColdRead(reply), exactTolerance);
    }

    void anEditBackBelowTheOriginalContextHasTheShortFactorsAgain() {
        const ReferenceRun run = referenceRun(model, "short");
        Engine engine(fileOf(), exact);
        Session session(engine, {.cache = CacheType::F32});
        logitsOf(session, run.tokens);
        logitsOf(session, Tokens(9, 5));
        VERIFY_CLOSE(lastRowOf(session, run), {run.logits.back()});
        QCOMPARE(session.progress().reusedTokens, 0);
    }

    void aChatIsReadAgainOnlyWhenItCrosses() {
        Conversation chat(model, 1024, 16, allowOnlyWords);
        chat.options.maxTokens = 2;
        std::vector<bool> reuses;
        for (const std::size_t length : {1, 1, 40, 1}) {
            chat.messages.push_back({"user", digits(length)});
            const PromptSize size = chat.session.measureChat(chat.messages, chat.chat);
            const FinishedReply reply = chat.reply();
            chat.messages.push_back({"assistant", reply.text});
            QCOMPARE(chat.progress().readTokens, size.unreadTokens);
            reuses.push_back(chat.progress().reusedTokens > 0);
            QCOMPARE_LT(chat.errorAgainstColdRead(reply), exactTolerance);
        }
        QCOMPARE(reuses, (std::vector{false, true, false, true}));
    }

    void stoppingWhileItIsReadAgainLosesNothing() {
        Engine engine(fileOf(), exact);
        Session session(engine, {.batch = 16, .cache = CacheType::F32});
        for (const std::size_t length : {promptLength_, originalContext + 1}) {
            session.startCompletion(std::span(greedy_).first(originalContext), upTo(9));
            while (!session.step().token) {
            }
            QVERIFY(!session.step().token);
            QCOMPARE(completed(session, greedy_, length), greedy_);
        }
    }

    void aSavedCacheKnowsItsFactors() {
        const QTemporaryDir folder;
        const std::filesystem::path path = folder.filePath("cache").toStdString();
        Engine engine(fileOf(), exact);
        for (const std::size_t saved : {originalContext - 10, originalContext + 10}) {
            Session first(engine, {.cache = CacheType::F32});
            first.evaluate(std::span(greedy_).first(saved), Session::Logits::None);
            while (!first.save(path)) {
            }
            for (const std::size_t length : {originalContext - 5, originalContext + 15}) {
                Session second(engine, {.cache = CacheType::F32});
                QVERIFY(second.restore(path));
                QCOMPARE(completed(second, greedy_, length), greedy_);
                QCOMPARE(second.progress().reusedTokens, length == saved + 5 ? static_cast<int>(saved) : 0);
            }
        }
    }
};

QTEST_APPLESS_MAIN(LongRopeTest)
#include "long_rope_test.moc"
