#include "engine/session/memory_plan.h"
#include "tests/engine/models/conversation.h"

#include <QTest>

#include <cmath>
#include <list>
#include <numeric>

using namespace parlor;
using namespace parlor::test;

namespace {

/// Steps them all until each has ended.
std::vector<FinishedReply> finishTogether(const std::vector<Session*>& sessions) {
    std::vector<FinishedReply> replies(sessions.size());
    std::vector<SharedStep> steps;
    steps.reserve(sessions.size());
    for (Session* session : sessions)
        steps.push_back({session});
    while (!steps.empty()) {
        Session::stepTogether(steps);
        for (const SharedStep& step : steps) {
            if (step.error)
                std::rethrow_exception(step.error);
            if (step.made.token)
                replies[std::ranges::find(sessions, step.session) - sessions.begin()].tokens.push_back(
                    *step.made.token);
        }
        std::erase_if(steps, [](const SharedStep& step) { return step.made.stop.has_value(); });
    }
    return replies;
}

} // namespace

class TogetherTest : public QObject {
    Q_OBJECT

private slots:
    void promptsThatShareCallsHaveTheOddsOfTransformers_data() {
        QTest::addColumn<std::string>("model");
        for (const std::string& model : tinyModels())
            if (std::ranges::count(referenceRuns(model), "plain", &ReferenceRun::name) > 0)
                QTest::addRow("%s", model.c_str()) << model;
    }

    void promptsThatShareCallsHaveTheOddsOfTransformers() {
        QFETCH(std::string, model);
        const ReferenceRun run = referenceRun(model);
        Engine engine(ModelFile(tinyModel(model), ModelFile::Use::Tokens), {.compute = Compute::Blas, .threads = 1});
        std::list<Session> sessions;
        std::vector<Session*> all;
        // The short ones are writing while the last is read.
        for (const std::size_t length : {std::size_t{3}, std::size_t{20}, run.tokens.size()}) {
            all.push_back(&sessions.emplace_back(engine, SessionOptions{run.context, 16, CacheType::F32}));
            const int maxTokens = length == run.tokens.size() ? 0 : 20;
            all.back()->startCompletion(std::span(run.tokens).first(length),
                                        {.maxTokens = maxTokens, .ignoreEnd = true, .scoresPrompt = true});
        }
        finishTogether(all);

        const std::vector<Odds>& odds = all.back()->progress().promptOdds;
        QCOMPARE(odds.size(), run.tokens.size() - 1);
        for (std::size_t index = 0; index < run.positions.size() && run.positions[index] < odds.size(); ++index) {
            const Row& row = run.logits[index];
            const Odds::Entry ours = odds[run.positions[index]].chosen;
            const auto addWeight = [](double sum, double logit) { return sum + std::exp(logit); };
            const double expected = row[run.tokens[run.positions[index] + 1]] -
                                    std::log(std::accumulate(row.begin(), row.end(), 0.0, addWeight));
            // The logit and the total each have the tolerance.
            const double largest = std::max(std::ranges::max(row), -std::ranges::min(row));
            QCOMPARE_LT(std::abs(ours.logProbability - expected), 2 * exactTolerance * largest);
        }
    }

    void aCopyMadeInMidReplyServesAnotherChatAndDisturbsNeither_data() { addEachKindOfCache(); }

    void aCopyMadeInMidReplyServesAnotherChatAndDisturbsNeither() {
        QFETCH(std::string, model);
        QFETCH(int, context);
        Conversation talk(model, context, 16);
        talk.messages = {{"system", "Be brief."}, {"user", digits(40)}};
        talk.options.maxTokens = 60;
        const FinishedReply alone = talk.reply();

        talk.start();
        std::vector<Token> tokens;
        while (tokens.size() < 30)
            if (const std::optional<Token> token = talk.session.step().token)
                tokens.push_back(*token);
        Session copy(talk.engine, {.context = context, .batch = 16, .cache = CacheType::F32});
        const std::array<const Session*, 2> both{&talk.session, &copy};
        const std::vector<Overlap> overlaps = Session::compare(both, talk.messages, talk.options, talk.chat);
        QCOMPARE_GT(overlaps[0].reusedTokens, 40);
        QCOMPARE(overlaps[1].reusedTokens, 0);

        copy.copyFrom(talk.session);
        copy.startChat(talk.messages, talk.options, talk.chat);
        QCOMPARE(copy.progress().reusedTokens, overlaps[0].reusedTokens);
        const std::vector<FinishedReply> replies = finishTogether({&talk.session, &copy});
        tokens.insert(tokens.end(), replies[0].tokens.begin(), replies[0].tokens.end());
        QCOMPARE(tokens, alone.tokens);
        QCOMPARE(replies[1].tokens, alone.tokens);
    }

    void oneThatFailsOrIsStoppedEndsAlone() {
        Conversation talk("llama", 256, 16);
        talk.messages = {{"user", "Hi"}};
        const FinishedReply alone = talk.reply();
        Session idle(talk.engine, {.context = 256});
        Session stopped(talk.engine, {.context = 256});
        stopped.startChat(talk.messages, talk.options);
        std::stop_source stop;
        stop.request_stop();

        talk.start();
        std::vector<SharedStep> steps{{&idle}, {&stopped, stop.get_token()}, {&talk.session}};
        Session::stepTogether(steps);
        QVERIFY(steps[0].error && !steps[1].error && !steps[2].error);
        QCOMPARE(steps[1].made.stop, StopReason::Stopped);
        QCOMPARE(steps[2].made.token, alone.tokens.front());
    }

    void aSessionHoldsMemoryForTheFurthestThatItHasReached() {
        Conversation talk("llama", 4096, 16);
        const std::uint64_t full = talk.engine.memoryPlan(CacheType::F32, 16).session(4096).cache;
        talk.session.evaluate(std::vector<Token>(1024, 5), Session::Logits::None);
        talk.session.clear();
        QCOMPARE_GT(talk.session.heldBytes(), full / 5);
        QCOMPARE_LT(talk.session.heldBytes(), full / 3);
    }
};

QTEST_APPLESS_MAIN(TogetherTest)
#include "together_test.moc"
