#include "engine/session/reply_text.h"
#include "tests/engine/models/conversation.h"
#include "tests/engine/text/chat_support.h"
#include "tests/support/test_data.h"

#include <QTest>

#include <cmath>
#include <numeric>

using namespace parlor;
using namespace parlor::test;

namespace {

constexpr const char* thinkingTemplate =
    "{% for message in messages %}<|im_start|>{{ message.role }}\n{{ message.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n<think>\n{% endif %}";

struct Steps {
    std::vector<Token> tokens;
    std::vector<std::optional<Odds>> odds;
    std::string text;
    std::string thinking;

    /// Until the reply ends, or has `most` tokens.
    Steps& take(Session& session, std::size_t most = 1000) {
        for (Step step; !step.stop && tokens.size() < most;) {
            step = session.step();
            text += step.text;
            thinking += step.thinking;
            if (step.token) {
                tokens.push_back(*step.token);
                odds.push_back(step.odds);
            }
        }
        return *this;
    }
};

Steps reply(Conversation& talk) {
    talk.start();
    return Steps().take(talk.session);
}

std::vector<double> logSoftmax(const Row& logits) {
    const double total = std::accumulate(logits.begin(), logits.end(), 0.0,
                                         [](double sum, double logit) { return sum + std::exp(logit); });
    std::vector<double> result;
    for (const float logit : logits)
        result.push_back(logit - std::log(total));
    return result;
}

} // namespace

/// The odds of a reply's tokens, starting from given tokens, and ending the thinking.
class InsideTest : public QObject {
    Q_OBJECT

private slots:
    void oddsAreThoseOfTransformersWhateverTheSampling_data() {
        QTest::addColumn<std::string>("model");
        for (const char* model : {"llama", "gemma2", "granite"})
            QTest::newRow(model) << std::string(model);
    }

    void oddsAreThoseOfTransformersWhateverTheSampling() {
        QFETCH(std::string, model);
        const ReferenceRun run = referenceRun(model);
        Engine engine(ModelFile(tinyModel(model), ModelFile::Use::Tokens), {.compute = Compute::Blas, .threads = 1});
        Session session(engine, {.cache = CacheType::F32});
        const Sampling sampling{.temperature = 3, .repeatPenalty = 1.5F, .presencePenalty = -1, .seed = 1};
        for (std::size_t row = 0; row < run.positions.size(); ++row) {
            session.startCompletion(std::span(run.tokens).first(run.positions[row] + 1),
                                    {.sampling = sampling, .maxTokens = 1, .ignoreEnd = true, .alternatives = 5});
            const Steps steps = Steps().take(session);
            const Odds odds = steps.odds.at(0).value_or(Odds());
            const std::vector<double> expected = logSoftmax(run.logits[row]);
            // A logit and the total may each be off by the logits' tolerance.
            const double tolerance =
                2 * exactTolerance *
                std::abs(std::ranges::max(run.logits[row], {}, [](float x) { return std::abs(x); }));
            QCOMPARE(odds.chosen.token, steps.tokens.at(0));
            QCOMPARE_LT(std::abs(odds.chosen.logProbability - expected[odds.chosen.token]), tolerance);

            std::vector<double> falling = expected;
            std::ranges::sort(falling, std::greater());
            QCOMPARE(odds.likeliest.size(), 5U);
            for (std::size_t rank = 0; rank < 5; ++rank) {
                QCOMPARE_LT(std::abs(odds.likeliest[rank].logProbability - falling[rank]), tolerance);
                QCOMPARE_LT(std::abs(expected[odds.likeliest[rank].token] - falling[rank]), tolerance);
            }
        }
    }

    void askingForOddsChangesNoToken() {
        Conversation talk("llama", 256, 16);
        talk.messages = {{"user", "hello"}};
        talk.options.sampling = {.temperature = 1, .repeatPenalty = 1.3F, .seed = 4};
        const Steps plain = reply(talk);
        QVERIFY(!plain.odds.at(0));
        talk.options.alternatives = 0;
        const Steps rated = reply(talk);
        QCOMPARE(rated.tokens, plain.tokens);
        QVERIFY(std::ranges::all_of(rated.odds, [](const auto& odds) { return odds && odds->likeliest.empty(); }));
        talk.options.alternatives = -1;
        VERIFY_CONTAINS(errorFrom([&] { talk.start(); }), "alternatives");
    }

    void branchesFromAnAlternative_data() {
        QTest::addColumn<std::string>("model");
        QTest::addColumn<int>("context");
        QTest::addColumn<bool>("readsOneToken");
        QTest::newRow("attention") << std::string("qwen3") << 1024 << true;
        QTest::newRow("wrapped") << std::string("qwen3") << 96 << false;
        QTest::newRow("recurrent") << std::string("qwen35") << 1024 << false;
    }

    void branchesFromAnAlternative() {
        QFETCH(std::string, model);
        QFETCH(int, context);
        QFETCH(bool, readsOneToken);
        Conversation talk(model, context, 16);
        talk.messages = {{"user", digits(60)}};
        talk.options.maxTokens = 60;
        talk.options.alternatives = 2;
        const Steps first = reply(talk);
        std::vector<Token> expected = talk.progress().prompt;

        std::vector<Token>& start = talk.chat.replyStart = {first.tokens.begin(), first.tokens.begin() + 20};
        start.push_back(first.odds.at(20).value_or(Odds()).likeliest.at(1).token);
        expected.insert(expected.end(), start.begin(), start.end());
        const FinishedReply branch = talk.reply();
        QCOMPARE(talk.progress().prompt, expected);
        QCOMPARE_LE(talk.progress().readTokens, readsOneToken ? 1 : 21 + 12);
        QCOMPARE_LT(talk.errorAgainstColdRead(branch), exactTolerance);
    }

    void aSeededReplyGoesOnFromItsTokensAsIfNeverStopped() {
        Conversation talk("llama", 256, 16, allowOnlyWords);
        talk.messages = {{"user", "hello"}};
        talk.chat.templateSource = thinkingTemplate;
        talk.options = {.sampling = {.temperature = 1, .seed = 7}, .maxTokens = 40, .thinkingBudget = 10};
        const Steps whole = reply(talk);
        QVERIFY(!whole.thinking.empty() && !whole.text.empty());
        for (const int cut : {4, 30}) {
            talk.chat.replyStart.assign(whole.tokens.begin(), whole.tokens.begin() + cut);
            talk.options.maxTokens = 40 - cut;
            const Steps rest = reply(talk);
            QCOMPARE(talk.progress().replyStart.thinking + rest.thinking, whole.thinking);
            QCOMPARE(talk.progress().replyStart.content + rest.text, whole.text);
        }
    }

    void givenTokensAreNotSwappedForTheCachesOwnSpelling() {
        Conversation talk("llama", 256, 16, allowOnlyWords);
        talk.messages = {{"user", "hello"}};
        talk.options.maxTokens = 120;
        const Steps first = reply(talk);
        const std::vector<Token>& start = talk.chat.replyStart = talk.tokenizer.encode(first.text);
        QVERIFY(start != first.tokens);
        talk.start();
        QVERIFY(std::ranges::equal(std::span(talk.progress().prompt).last(start.size()), start));
    }

    void aGivenEndTokenEndsTheReply() {
        Conversation talk("llama", 256, 16);
        talk.messages = {{"user", "hello"}};
        talk.options.ignoreEnd = false;
        talk.chat.replyStart = talk.tokenizer.encode(MarkedText{{"yes<|im_end|>"}});
        const FinishedReply ended = talk.reply();
        QCOMPARE(ended.stop, StopReason::End);
        QVERIFY(ended.tokens.empty());
        QCOMPARE(talk.progress().replyStart.content, "yes");
        QCOMPARE(talk.session.spell(talk.progress().prompt),
                 "<|im_start|>user\nhello<|im_end|>\n<|im_start|>assistant\nyes<|im_end|>");

        talk.chat.replyStart = {1'000'000};
        VERIFY_CONTAINS(errorFrom([&] { talk.start(); }), "outside the model's vocabulary");
    }

    void aBudgetAndAnswerNowCloseTheThinking() {
        for (const int batch : {1, 16}) {
            Conversation talk("llama", 256, batch, allowOnlyWords);
            talk.messages = {{"user", "hello"}};
            talk.chat.templateSource = thinkingTemplate;
            talk.options.maxTokens = 30;
            talk.options.alternatives = 1;
            const Steps free = reply(talk);
            QCOMPARE(free.text, "");

            talk.start();
            Steps hurried = Steps().take(talk.session, 6);
            talk.session.endThinking();
            hurried.take(talk.session);
            const std::string thought = talk.spell(std::span(free.tokens).first(6));
            QVERIFY(talk.spell(hurried.tokens).starts_with(thought + "\n</think>\n\n"));
            QVERIFY(hurried.odds[5] && !hurried.odds[6] && hurried.odds.back());
            QVERIFY(!hurried.text.empty() && free.thinking.starts_with(hurried.thinking));
            QCOMPARE_LT(talk.errorAgainstColdRead({.tokens = hurried.tokens, .text = {}}), exactTolerance);

            talk.options.thinkingBudget = 6;
            QCOMPARE(reply(talk).tokens, hurried.tokens);
            talk.options.thinkingBudget = 0;
            QCOMPARE(reply(talk).thinking, "");
        }
    }

    void aBudgetLeavesAnAnswerAlone() {
        Conversation talk("llama", 256, 16, allowOnlyWords);
        talk.messages = {{"user", "hello"}};
        const Steps free = reply(talk);
        talk.options.thinkingBudget = 0;
        QCOMPARE(reply(talk).tokens, free.tokens);
    }

    void closesTheThinkingAsEachFamilyDoes() {
        const std::tuple<std::vector<std::string_view>, const char*, const char*> cases[] = {
            {{"<think>", "</think>"}, "<think>a", "\n«</think>»\n\n"},
            {{"[THINK]", "[/THINK]"}, "[THINK]a", "«[/THINK]»"},
            {{"[THINK]", "[/THINK]"}, "<think>a", "\n</think>\n\n"},
            {{"<|start_of_role|>"}, "<think>a", "</think><response>"},
            {{"<|channel>", "<channel|>"}, "<|channel>thought\na", "«<channel|>»"},
            {{"<|start|>", "<|channel|>", "<|message|>", "<|end|>"},
             "<|channel|>analysis<|message|>a",
             "«<|end|>»«<|start|>»assistant«<|channel|>»final«<|message|>»"},
        };
        for (const auto& [controls, begun, closing] : cases) {
            const TinyModel model({.controls = controls});
            const ChatPrompt prompt;
            ReplyText text(model.tokenizer, &prompt);
            Step step;
            const auto write = [&](const std::vector<Token>& tokens) {
                for (const Token token : tokens)
                    text.add(token, step);
            };
            write(model.tokenizer.encode(MarkedText{{begun}}));
            const std::vector<Token> bytes = model.tokenizer.encode("é");
            write({bytes.at(0)});
            QVERIFY2(text.endOfThinking(model.tokenizer).empty(), "It waits for the whole character");
            write({bytes.at(1)});
            QCOMPARE(model.show(text.endOfThinking(model.tokenizer)), closing);
            write(text.endOfThinking(model.tokenizer));
            write(model.tokenizer.encode("b"));
            QCOMPARE(step.thinking, "aé");
            QCOMPARE(step.text, "b");
        }
    }

    void knowsWhetherATemplateThinksByDefault() {
        QVERIFY(ChatFormat("a{{ 'off' if enable_thinking is false }}", "", "").thinksByDefault());
        QVERIFY(!ChatFormat("a{{ 'on' if thinking }}", "", "").thinksByDefault());
        QVERIFY(!ChatFormat("a", "", "").thinksByDefault());
    }
};

QTEST_APPLESS_MAIN(InsideTest)
#include "inside_test.moc"
