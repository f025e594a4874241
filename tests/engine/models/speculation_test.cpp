#include "engine/cpu/cpu_device.h"
#include "engine/drafting/draft_model.h"
#include "engine/drafting/ngrams.h"
#include "engine/drafting/shortlist.h"
#include "engine/drafting/sources.h"
#include "engine/session/back_ends.h"
#include "tests/engine/models/conversation.h"
#include "tests/engine/models/rig.h"
#include "tests/support/test_data.h"

#include <QTest>

#include <numeric>

using namespace parlor;
using namespace parlor::test;

namespace {

/// How many drafts met each fate.
struct Fates {
    int accepted = 0;
    int partlyAccepted = 0;
    int rejected = 0;

    bool areAllSeen() const { return accepted > 0 && partlyAccepted > 0 && rejected > 0; }
};

FinishedReply watchDrafts(Session& session, Fates& fates) {
    FinishedReply reply;
    const ReplyProgress& progress = session.progress();
    int drafted = 0;
    int acceptedBefore = 0;
    for (Step step; !step.stop;) {
        const int draftedBefore = progress.draftedTokens;
        step = session.step();
        if (step.token)
            reply.tokens.push_back(*step.token);
        if (progress.draftedTokens == draftedBefore)
            continue;
        if (const int accepted = progress.acceptedTokens - acceptedBefore; drafted > 0)
            ++(accepted == drafted ? fates.accepted : accepted > 0 ? fates.partlyAccepted : fates.rejected);
        drafted = progress.draftedTokens - draftedBefore;
        acceptedBefore = progress.acceptedTokens;
    }
    return reply;
}

/// Plays a reply to the source of repetitions, and returns the forward passes and the drafted tokens that it took.
std::pair<int, std::size_t> passesFor(std::vector<Token> text, const std::vector<Token>& reply, double checkCost) {
    RepetitionSource source;
    int passes = 0;
    std::size_t drafted = 0;
    for (auto next = reply.begin(); next != reply.end(); ++passes) {
        Draft best;
        source.improve({text, Draft::longest, {.check = checkCost}, {}, 0, 0, 0, {}}, best);
        const std::vector<Token>& draft = best.tokens;
        drafted += draft.size();
        const auto end = std::mismatch(next, reply.end() - 1, draft.begin(), draft.end()).first + 1;
        text.insert(text.end(), std::exchange(next, end), end);
    }
    return {passes, drafted};
}

} // namespace

class SpeculationTest : public QObject {
    Q_OBJECT

private slots:
    void findsTheLongestAndLatestRepetition() {
        using Tokens = std::vector<Token>;
        QCOMPARE(findRepetition(Tokens{1, 2, 3, 4, 9, 2, 5, 1, 2}, 2).sequel, (Tokens{3, 4}));
        QCOMPARE(findRepetition(Tokens{1, 2, 3, 4, 9, 2, 5, 1, 2}, 2).matched, 2U);
        QCOMPARE(findRepetition(Tokens{7, 1, 7, 2, 7}, 1).sequel, (Tokens{2}));
        QCOMPARE(findRepetition(Tokens{5, 6, 5}, 4).sequel, (Tokens{6, 5, 6, 5}));
        QVERIFY(findRepetition(Tokens{1, 2, 3}, 4).sequel.empty());
        QVERIFY(findRepetition({}, 4).sequel.empty());
    }

    void draftsGrowWhereTheyPayAndStopWhereTheyDoNot() {
        std::vector<Token> text(400);
        std::iota(text.begin(), text.end(), 0);
        QCOMPARE_LT(passesFor(text, text, 0.15).first, 60);
        QCOMPARE(passesFor(text, text, 1).second, 0U);

        // Every token has been seen before, and never with the same one after it.
        std::vector<Token> reversed(text.rbegin(), text.rend());
        QCOMPARE_LT(passesFor(text, reversed, 0.02).second, 20U);
        reversed.insert(reversed.end(), text.begin(), text.end());
        QCOMPARE_LT(passesFor(text, reversed, 0.15).first, 400 + 70);
    }

    void costsAreFoundEvenIfEveryPassHasADraft() {
        DraftMeter meter({.check = 0.15, .guess = 0.1});
        for (std::size_t pass = 0; pass < 200; ++pass) {
            const std::size_t drafted = 1 + pass % 7;
            meter.noteGuesses(drafted, 0.025 * static_cast<double>(drafted));
            meter.noteCheck(drafted, (pass == 50 ? 100 : 0.1) * (1 + 0.4 * static_cast<double>(drafted)));
        }
        QCOMPARE_LT(std::abs(meter.costs(false).check - 0.4), 0.05);
        QCOMPARE_LT(std::abs(meter.costs(false).guess - 0.25), 0.05);
        QCOMPARE(meter.costs(true).check, 0.15);
    }

    void theShortlistHasTheCommonestTokensAndThoseOfTheText() {
        Shortlist shortlist(100'000);
        std::vector<Token> text{5, 70'001, 99'999};
        shortlist.follow(text);
        const auto has = [&](Token token) { return std::ranges::binary_search(shortlist.groups(), token / 32 * 32); };
        QVERIFY(has(0) && has(9000) && has(70'001) && has(99'999));
        QVERIFY(!has(50'000));

        // A language of rare tokens needs them all, until its words have been seen.
        for (Token token = 30'000; token < 60'000; token += 1000)
            text.push_back(token);
        shortlist.follow(text);
        QVERIFY(shortlist.groups().empty());
        text.insert(text.end(), 64, 50'000);
        shortlist.follow(text);
        QVERIFY(has(50'000) && !has(65'000));
    }

    void aShortlistsLogitsAreThoseOfTheWholeVocabulary() {
        CpuDevice device(kernelsFor(Compute::Auto), 2);
        Rig rig(tinyModel("qwen35_q8") / "model.gguf", device);
        const auto logitsWith = [&](std::span<const Token> shortlist) {
            Cache cache = rig.pipeline.makeCache({16, 16, WeightType::F32});
            Row logits(rig.spec.vocabulary);
            const std::array<Token, 2> text{7, 9};
            const Segment segment{.cache = &cache, .tokens = text, .logits = logits, .shortlist = shortlist};
            rig.pipeline.run({&segment, 1}, 0);
            return logits;
        };
        Row expected = logitsWith({});
        const auto lastGroup = static_cast<Token>((expected.size() - 1) / 32 * 32);
        std::fill_n(expected.begin(), lastGroup, -INFINITY);
        QCOMPARE_GT(lastGroup, 0);
        QCOMPARE(logitsWith({&lastGroup, 1}), expected);
    }

    void theTextIsTheSameWithDrafts_data() { addEachKindOfCache(); }

    void theTextIsTheSameWithDrafts() {
        QFETCH(std::string, model);
        QFETCH(int, context);
        Conversation talk(model, context, 16);
        talk.options.maxTokens = 200;
        for (const bool isSeeded : {false, true}) {
            Fates fates;
            for (unsigned round = 0; round < 4 || (round < 100 && !fates.areAllSeen()); ++round) {
                talk.messages = {{"user", digits(40, round)}};
                talk.options.sampling = {.temperature = isSeeded ? 0.2F : 0,
                                         .topK = 2,
                                         .frequencyPenalty = round % 2 == 0 ? 0 : 0.05F,
                                         .seed = round};
                talk.options.speculate = false;
                const FinishedReply plain = talk.reply();
                QCOMPARE(talk.progress().draftedTokens, 0);

                talk.options.speculate = true;
                talk.start();
                const FinishedReply drafted = watchDrafts(talk.session, fates);
                QCOMPARE(drafted.tokens, plain.tokens);
                QCOMPARE_LT(talk.errorAgainstColdRead(drafted), exactTolerance);
            }
            QVERIFY(fates.areAllSeen());
        }
    }

    void theTextIsTheSameWithADraftModel_data() { addEachKindOfCache(); }

    void theTextIsTheSameWithADraftModel() {
        QFETCH(std::string, model);
        QFETCH(int, context);
        Conversation talk(model, context, 16);
        talk.options.maxTokens = 150;
        const ModelFile draft(talk.copy.path());
        Engine engine(draft, {.compute = Compute::Blas, .threads = 1, .draft = &draft});
        Session session(engine, {.context = context, .batch = 16, .cache = CacheType::F32});
        for (unsigned round = 0; round < 3; ++round) {
            // Too hot for repetitions, so the drafts are the model's. It is its own draft model, and so always right.
            talk.options.sampling = {.temperature = 50, .topK = 0, .topP = 1, .minP = 0, .seed = round};
            talk.messages = {{"user", digits(30, round)}};
            session.startChat(talk.messages, talk.options);
            QCOMPARE(finishReply(session).tokens, talk.reply().tokens);
            QCOMPARE_GT(session.progress().acceptedTokens, talk.progress().acceptedTokens + 10);
            // At the main model's own cost, it mostly sits out.
            QCOMPARE_LT(session.progress().acceptedTokens, 50);
        }
    }

    void theTextIsTheSameWithADraftModelThatIsWrong_data() { addEachKindOfCache(); }

    void theTextIsTheSameWithADraftModelThatIsWrong() {
        QFETCH(std::string, model);
        QFETCH(int, context);
        Conversation talk(model, context, 16);
        const ModelCopy other(model);
        other.editTensors("embed", [](std::span<float> weights) { std::ranges::reverse(weights); });
        const ModelFile draft(other.path(), ModelFile::Use::Tokens);
        Engine engine(talk.engine.file(), {.compute = Compute::Blas, .threads = 1, .draft = &draft});
        Session session(engine, {.context = context, .batch = 16, .cache = CacheType::F32});
        // Greedy, and kept from repeating itself, so that the drafts are the model's.
        talk.options.sampling.frequencyPenalty = 2;
        talk.options.maxTokens = 150;
        talk.messages = {{"user", digits(30)}};
        session.startChat(talk.messages, talk.options);
        Engine undrafted(talk.engine.file(), {.compute = Compute::Blas, .threads = 1, .guesses = false});
        Session plain(undrafted, {.context = context, .batch = 16, .cache = CacheType::F32});
        plain.startChat(talk.messages, talk.options);
        QCOMPARE(finishReply(session).tokens, finishReply(plain).tokens);
        const auto rejected = [](const ReplyProgress& reply) { return reply.draftedTokens - reply.acceptedTokens; };
        QCOMPARE_GT(rejected(session.progress()), rejected(plain.progress()));
    }

    void aDraftModelTakesBackItsRejectedGuesses_data() { addEachKindOfCache(); }

    void aDraftModelTakesBackItsRejectedGuesses() {
        QFETCH(std::string, model);
        QFETCH(int, context);
        CpuDevice device(blasKernels(), 1);
        Rig small(tinyModel(model), device);
        const CacheOptions options{.capacity = static_cast<std::size_t>(context), .batch = 16, .type = WeightType::F32};
        DraftModel eager(small.pipeline, options);
        DraftModel careful(small.pipeline, options); // It guesses one token, and so never reads a wrong one.
        const auto guessOf = [](DraftModel& drafter) {
            return drafter.guess({.temperature = 0}, 0, {}).value_or(DraftModel::Guess{-1, 0});
        };
        std::vector<Token> text{11, 47, 29};
        for (std::size_t round = 0; round < 60; ++round) {
            QVERIFY(eager.follow(text, {}) && careful.follow(text, {}));
            const std::array guesses{guessOf(eager), guessOf(eager), guessOf(eager), guessOf(eager)};
            const DraftModel::Guess expected = guessOf(careful);
            QCOMPARE(guesses[0].token, expected.token);
            QCOMPARE_LT(std::abs(guesses[0].confidence / expected.confidence - 1), exactTolerance);
            const std::size_t accepted = round % guesses.size();
            for (std::size_t index = 0; index < accepted; ++index)
                text.push_back(guesses[index].token);
            text.push_back(guesses[accepted].token ^ 1);
        }
    }

    void aReplyCanBeLeftInMidDraft_data() { addEachKindOfCache(); }

    void aReplyCanBeLeftInMidDraft() {
        QFETCH(std::string, model);
        QFETCH(int, context);
        Conversation talk(model, context, 16);
        talk.options.maxTokens = 400;
        int left = 0;
        for (unsigned round = 0; round < 12; ++round) {
            talk.messages = {{"user", digits(40, round)}};
            talk.start();
            FinishedReply reply;
            for (Step step; !step.stop;) {
                const int drafted = talk.progress().draftedTokens;
                step = talk.session.step();
                if (step.token)
                    reply.tokens.push_back(*step.token);
                if (talk.progress().draftedTokens > drafted + 2 && ++left > 0)
                    break;
            }
            QCOMPARE_LT(talk.errorAgainstColdRead(reply), exactTolerance);
        }
        QCOMPARE_GT(left, 0);
    }

    void refusesADraftModelWithAnotherVocabulary() {
        SKIP_WITHOUT_REAL_MODEL();
        const ModelFile other(realModel());
        VERIFY_CONTAINS(errorFrom([&] { const Engine engine(ModelFile(tinyModel("llama")), {.draft = &other}); }),
                        "vocabularies differ");
    }
};

QTEST_APPLESS_MAIN(SpeculationTest)
#include "speculation_test.moc"
