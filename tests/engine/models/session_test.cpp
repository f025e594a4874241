#include "engine/session/memory_plan.h"
#include "tests/engine/models/blas_spy.h"
#include "tests/engine/models/conversation.h"
#include "tests/support/test_data.h"

#include <QTest>

#include <random>

using namespace parlor;
using namespace parlor::test;

namespace {

/// Opens the thinking itself, and leaves it out of earlier replies.
constexpr const char* thinkingTemplate =
    "{% for message in messages %}<|im_start|>{{ message.role }}\n{{ message.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n<think>\n{% endif %}";

/// Finishes the reply, with Stop pressed inside the forward pass after that many products.
FinishedReply stopAfterProducts(Session& session, unsigned products) {
    std::stop_source stop;
    const BlasSpy spy([&] {
        if (products-- == 0)
            stop.request_stop();
    });
    return finishReply(session, stop.get_token());
}

int tokensIn(const Conversation& conversation, std::string_view text) {
    return static_cast<int>(conversation.tokenizer.encode(text).size());
}

} // namespace

class SessionTest : public QObject {
    Q_OBJECT

private slots:
    void readsAFloat16PromptWithOpenBlasAndDecodesWithout() {
        const ModelCopy copy("llama");
        copy.storeAsFloat16();
        Engine engine(ModelFile(copy.path()), {.threads = 1});
        QCOMPARE(engine.info().weightType, "F16");
        if (engine.compute() == Compute::Blas)
            QSKIP("This CPU has no tuned kernels");

        Session session(engine);
        int products = 0;
        const BlasSpy spy([&] { ++products; });
        session.startCompletion(referenceRun("llama").tokens, {.maxTokens = 10, .ignoreEnd = true});
        QVERIFY(session.step().token);
        QCOMPARE_GT(std::exchange(products, 0), 0);
        QCOMPARE(finishReply(session).tokens.size(), 9U);
        QCOMPARE(products, 0);
    }

    void cancelsALoad() {
        const ModelFile file(tinyModel("llama"));
        std::stop_source stop;
        std::vector<double> fractions;
        const auto cancelHalfway = [&](double fraction) {
            fractions.push_back(fraction);
            if (fraction > 0.4)
                stop.request_stop();
        };
        const LoadOptions options{.onProgress = cancelHalfway, .stop = stop.get_token()};
        QVERIFY_THROWS_EXCEPTION(Cancelled, Engine(file, options));
        QCOMPARE_LT(fractions.back(), 1.0);

        fractions.clear();
        const Engine engine(file, {.onProgress = cancelHalfway});
        QVERIFY(std::ranges::is_sorted(fractions));
        QCOMPARE(fractions.back(), 1.0);
    }

    void refusesAContextThatCannotFit() {
        Conversation talk("llama", 256, 16);
        const FinishedReply reply = talk.ask("hello");
        const SessionOptions huge{.context = 2'000'000'000, .cache = CacheType::F32};
        if (MemoryPlan(talk.engine.file(), {huge.cache}).session(huge.context).cache < freeMemory())
            QSKIP("This machine has a terabyte of memory");
        VERIFY_CONTAINS(errorFrom([&] { const Session session(talk.engine, huge); }), "Choose a shorter context");
        QCOMPARE_LT(talk.errorAgainstColdRead(reply), exactTolerance);
    }

    void plansTheMemoryOfAModelAndItsDraft() {
        const ModelFile file(tinyModel("llama"), ModelFile::Use::Tokens);
        // Two layers of two heads of 16, for keys and for values, and a batch's worth of spare slots.
        const auto cacheOf = [](std::uint64_t tokens, std::uint64_t bytes) { return tokens * 2 * 2 * 16 * 2 * bytes; };
        const MemoryPlan plan(file, {.cache = CacheType::F32, .batch = 64});
        QCOMPARE(plan.session(4096).cache, cacheOf(4096 + 64, 4));
        QCOMPARE(plan.session(4096).weights, 0U);
        QCOMPARE(plan.whole(4096).total(), plan.engine().total() + plan.session(4096).total());
        QVERIFY_THROWS_NO_EXCEPTION(plan.checkContext(4096, cacheOf(4096 + 64, 4)));
        VERIFY_CONTAINS(errorFrom([&] { plan.checkContext(4096, cacheOf(4096, 4)); }), "shorter context");

        const MemoryPlan drafted(file, {.draft = &file});
        // The file has 16 bits for each weight, and a draft is loaded with 34 bytes for 32.
        QCOMPARE(drafted.whole(4096).draft, plan.engine().weights / 2 / 32 * 34 + cacheOf(2048 + 64, 2));
    }

    void changesThreadsInMidReply() {
        Conversation talk("llama", 256, 16);
        talk.options.maxTokens = 30;
        talk.messages = {{"user", digits(50)}};
        const FinishedReply steady = talk.reply();

        talk.session.clear();
        talk.start();
        for (const int threads : {3, 1, 2, 4, 1, 3}) {
            talk.engine.setThreads(threads);
            QCOMPARE(talk.engine.threads(), threads);
            talk.session.step();
        }
        const FinishedReply rest = finishReply(talk.session);
        QCOMPARE_LT(rest.tokens.size(), steady.tokens.size());
        QVERIFY(std::ranges::equal(rest.tokens, std::span(steady.tokens).last(rest.tokens.size())));
        QCOMPARE_LT(talk.errorAgainstColdRead(steady), exactTolerance);
    }

    void readsOnlyTheNewTokensOfAFollowUp_data() {
        QTest::addColumn<int>("context");
        QTest::newRow("with room") << 1024;
        QTest::newRow("wrapped") << 96;
    }

    void readsOnlyTheNewTokensOfAFollowUp() {
        QFETCH(int, context);
        Conversation talk("llama", context, 16, allowOnlyWords);
        talk.options.maxTokens = 120;
        FinishedReply reply = talk.ask("hello");
        // The model splits its words otherwise than the tokenizer would.
        QVERIFY(talk.tokenizer.encode(reply.text) != reply.tokens);

        for (unsigned turn = 0; turn < 3; ++turn) {
            const int known = talk.promptTokens() + talk.options.maxTokens.value_or(0) - 1;
            talk.messages.push_back({"user", digits(20, turn)});
            reply = talk.reply();
            QCOMPARE(talk.progress().reusedTokens, known);
            QCOMPARE(talk.progress().readTokens, talk.promptTokens() - known);
            QCOMPARE(talk.spell(talk.progress().prompt), chatMl(talk.messages));
            talk.messages.push_back({"assistant", reply.text});
        }
        QCOMPARE_LT(talk.errorAgainstColdRead(reply), exactTolerance);
    }

    void stopKeepsWhatWasRead_data() { addEachKindOfCache(); }

    void stopKeepsWhatWasRead() {
        QFETCH(std::string, model);
        QFETCH(int, context);
        Conversation talk(model, context, 16);
        for (unsigned products = 0; products < 60; products += 7) {
            talk.messages.push_back({"user", digits(60, products)});
            talk.start();
            talk.session.step();
            const FinishedReply stopped = stopAfterProducts(talk.session, products);
            QCOMPARE(stopped.stop, StopReason::Stopped);
            QVERIFY(stopped.tokens.empty());
            const int kept = talk.progress().reusedTokens + talk.progress().readTokens;
            QCOMPARE_LT(kept, talk.promptTokens());

            if (products % 2 == 0)
                QCOMPARE_LT(talk.errorAgainstColdRead(stopped), exactTolerance);
            const FinishedReply reply = talk.reply();
            if (products % 2 != 0)
                QCOMPARE(talk.progress().reusedTokens, kept);
            QCOMPARE_LT(talk.errorAgainstColdRead(reply), exactTolerance);
            talk.messages.push_back({"assistant", "yes"});
        }
    }

    void readsOnlyTheTailAfterARewrittenReply_data() { addEachKindOfCache(); }

    void readsOnlyTheTailAfterARewrittenReply() {
        QFETCH(std::string, model);
        QFETCH(int, context);
        Conversation talk(model, context, 16);
        talk.chat.templateSource = thinkingTemplate;
        talk.options.maxTokens = 150;
        const int generationPrompt = 1 + tokensIn(talk, "assistant\n<think>\n");
        talk.messages = {{"user", digits(70)}};
        talk.reply();

        for (int turn = 0; turn < 3; ++turn) {
            const int unchanged = talk.promptTokens() - generationPrompt;
            talk.messages.insert(talk.messages.end(), {{"assistant", "Nine"}, {"user", "Thanks"}});
            const FinishedReply first = talk.reply();
            QCOMPARE_GE(talk.progress().reusedTokens, unchanged);
            QCOMPARE_LT(talk.errorAgainstColdRead(first), exactTolerance);

            const FinishedReply regenerated = talk.reply();
            QCOMPARE_LE(talk.progress().readTokens, generationPrompt);
            QCOMPARE(regenerated.tokens, first.tokens);
            QCOMPARE_LT(talk.errorAgainstColdRead(regenerated), exactTolerance);
        }
    }

    void anyMixOfTurnsEqualsAColdRead_data() { addEachKindOfCache(); }

    void anyMixOfTurnsEqualsAColdRead() {
        QFETCH(std::string, model);
        QFETCH(int, context);
        for (const int batch : {1, 7, 64}) {
            std::mt19937 random(batch);
            Conversation talk(model, context, batch);
            auto& messages = talk.messages = {{"system", "Be brief."}, {"user", "hello"}};
            for (int turn = 0; turn < 25; ++turn) {
                talk.options.maxTokens = static_cast<int>(1 + random() % 60);
                talk.start();
                const std::string seen = talk.spell(talk.progress().prompt);
                QVERIFY(seen.ends_with(chatMl({messages.back()})));
                if (talk.progress().firstRememberedMessage == 0)
                    QCOMPARE(seen, chatMl(messages));

                const FinishedReply reply =
                    random() % 3 == 0 ? stopAfterProducts(talk.session, random() % 400) : finishReply(talk.session);
                if (random() % 2 == 0)
                    QCOMPARE_LT(talk.errorAgainstColdRead(reply), exactTolerance);

                const std::string text = digits(1 + random() % 50, random());
                if (const auto action = random() % 8; action < 4) { // Send.
                    messages.insert(messages.end(), {{"assistant", reply.text}, {"user", text}});
                } else if (action == 4) { // Edit any message, and keep the later ones.
                    messages[random() % messages.size()].content += text.substr(0, 3);
                } else if (action == 5) { // Go back to an earlier question.
                    messages.resize(2 + 2 * (random() % (messages.size() / 2)));
                    messages.back().content = text;
                } // Otherwise Regenerate.
            }
        }
    }

    void aFullCacheThatMayNotWrapEndsTheReply() {
        Conversation talk("llama", 64, 16);
        talk.options.wrap = false;
        talk.options.maxTokens = 500;
        const FinishedReply reply = talk.ask("hello");
        QCOMPARE(reply.stop, StopReason::ContextFull);
        QCOMPARE(talk.session.usedTokens(), 64);
        QCOMPARE(talk.promptTokens() + talk.progress().replyTokens, 64 + 1);

        VERIFY_CONTAINS(errorFrom([&] { talk.ask("more"); }), "the context holds 64");
        QCOMPARE_LT(talk.errorAgainstColdRead(reply), exactTolerance);
    }

    void aReplyWithNoEndStopsAtTheDefaultLimit() {
        Conversation talk("llama", 64, 16, allowOnlyWords);
        talk.options = {.sampling = {.temperature = 2, .topK = 8, .seed = 1}, .speculate = false};
        const FinishedReply reply = talk.ask("hello");
        QCOMPARE(reply.stop, StopReason::Length);
        QCOMPARE(reply.tokens.size(), std::size_t{ReplyOptions::defaultMaxTokens});
        QCOMPARE(talk.session.usedTokens(), 64);
        QCOMPARE_LT(talk.errorAgainstColdRead(reply), exactTolerance);
    }

    void keepsTheSystemPromptAndSaysWhatIsForgotten() {
        Conversation talk("llama", 256, 16, allowOnlyWords);
        talk.messages = {{"system", "The user is in the other room."}};
        talk.ask("The code is 4711.");
        QCOMPARE(talk.progress().firstRememberedMessage, 0);

        FinishedReply reply;
        for (unsigned turn = 0; turn < 4; ++turn)
            reply = talk.ask(digits(100, turn));
        reply = talk.ask("What is the code?");
        const auto pinned = std::span(talk.progress().prompt).first(talk.session.pinnedTokens());
        QVERIFY(talk.spell(pinned).starts_with("<|im_start|>system\nThe user is in the other room."));
        QCOMPARE(talk.session.usedTokens(), 256);
        // The last hundred digits are still seen whole, and so is the reply before them. The hundred before are not.
        QCOMPARE(talk.progress().firstRememberedMessage, 8);
        QCOMPARE_LT(talk.errorAgainstColdRead(reply), exactTolerance);
    }

    void readsTheEndOfAMessageLongerThanTheContext() {
        Conversation talk("llama", 256, 16);
        talk.messages = {{"system", "Be brief."}, {"user", digits(300)}};
        const FinishedReply reply = talk.reply();
        const std::string seen = talk.spell(talk.progress().prompt);
        QCOMPARE(talk.promptTokens(), 256);
        QVERIFY(seen.starts_with("<|im_start|>system\nBe brief."));
        QVERIFY(seen.ends_with(digits(300).substr(100) + "<|im_end|>\n<|im_start|>assistant\n"));
        QCOMPARE(talk.progress().firstRememberedMessage, 2);
        QCOMPARE_LT(talk.errorAgainstColdRead(reply), exactTolerance);
    }

    void saysInMidReplyThatTheCacheHasWrapped() {
        Conversation talk("llama", 256, 16);
        talk.messages = {{"system", "Be brief."}, {"user", digits(200)}};
        talk.options.maxTokens = 100;
        talk.start();
        while (!talk.session.step().stop) {
            const bool isOver = talk.promptTokens() + talk.progress().replyTokens > 256;
            QCOMPARE(talk.progress().firstRememberedMessage, isOver ? 2 : 0);
        }
        QCOMPARE(talk.progress().replyTokens, 100);
        QCOMPARE(talk.progress().firstRememberedMessage, 2);
    }

    void warnsOfASystemPromptOverHalfTheContext() {
        Conversation talk("llama", 64, 16);
        talk.messages = {{"system", digits(40)}};
        talk.ask("hello");
        QCOMPARE(talk.session.pinnedTokens(), 32);
        QCOMPARE(talk.progress().notices.size(), 1U);
        VERIFY_CONTAINS(talk.progress().notices.front(), "only its first 32 are kept");
    }

    void rebuildsALongChatFromOneContext() {
        Conversation talk("llama", 256, 16, allowOnlyWords);
        talk.messages = {{"system", "Be brief."}};
        for (unsigned turn = 0; turn < 101; ++turn)
            talk.messages.push_back({turn % 2 == 0 ? "user" : "assistant", digits(30, turn)});
        FinishedReply reply = talk.reply();
        QCOMPARE_LE(talk.progress().readTokens, 256);
        QCOMPARE_GT(talk.progress().readTokens, 256 - 50);
        std::vector<Message> kept(talk.messages.begin() + talk.progress().firstRememberedMessage, talk.messages.end());
        const std::string seen = talk.spell(talk.progress().prompt);
        QVERIFY2(seen.starts_with("<|im_start|>system\nBe brief.<|im_end|>\n<|im_start|>"), seen.c_str());
        QVERIFY2(seen.ends_with(chatMl(kept)), seen.c_str());

        const int known = talk.promptTokens() + talk.options.maxTokens.value_or(0) - 1;
        talk.messages.push_back({"assistant", reply.text});
        reply = talk.ask("more");
        QCOMPARE(talk.progress().reusedTokens, known);
        QCOMPARE_LT(talk.errorAgainstColdRead(reply), exactTolerance);
    }
};

QTEST_APPLESS_MAIN(SessionTest)
#include "session_test.moc"
