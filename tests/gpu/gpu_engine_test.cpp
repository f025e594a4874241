#include "engine/session/tuning.h"
#include "tests/app/reference_chats.h"
#include "tests/engine/models/conversation.h"
#include "tests/gpu/test_gpu.h"

#include <QTemporaryDir>

using namespace parlor;
using namespace parlor::test;
namespace fs = std::filesystem;

namespace {

const SessionOptions exact{.context = 256, .batch = 16, .cache = CacheType::F32};
/// The penalty keeps it from repeating itself, so that any drafts are a head's.
const ReplyOptions greedy{.sampling = {.temperature = 0, .frequencyPenalty = 2}, .maxTokens = 20, .ignoreEnd = true};

struct Placing {
    std::optional<int> layers = {};
    bool leavesExperts = false;
    const ModelFile* draft = nullptr;
    bool isRequired = false;
};

Engine onGpu(const fs::path& model, const Placing& placing = {}, ModelFile::Use use = ModelFile::Use::Tokens) {
    return Engine(ModelFile(model, use),
                  {.compute = Compute::Blas,
                   .threads = 1,
                   .draft = placing.draft,
                   .gpu = GpuChoice{testGpu(), placing.layers, placing.leavesExperts, true, placing.isRequired}});
}

Engine onCpu(const fs::path& model, const ModelFile* draft = nullptr) {
    return Engine(ModelFile(model, ModelFile::Use::Tokens), {.compute = Compute::Blas, .threads = 1, .draft = draft});
}

int layersOnGpu(const Engine& engine) {
    return engine.gpu().value_or(GpuShare()).layers;
}

std::vector<Token> promptFor(const std::string& model, std::size_t length = 40) {
    std::vector<Token> tokens = referenceRun(model).tokens;
    tokens.resize(length);
    return tokens;
}

std::vector<Token> replyTo(Session& session, std::span<const Token> prompt, const ReplyOptions& options = greedy) {
    session.startCompletion(prompt, options);
    return finishReply(session).tokens;
}

std::vector<Row> rowsAt(const ReferenceRun& run, const std::vector<Row>& all) {
    std::vector<Row> some(run.positions.size());
    std::ranges::transform(run.positions, some.begin(), [&](std::size_t position) { return all.at(position); });
    return some;
}

} // namespace

class GpuEngineTest : public QObject {
    Q_OBJECT

private slots:
    void cleanup() { verifyVulkanWasUsedRightly(); }

    void aModelThatIsSharedWithTheCpuMatchesTransformers_data() {
        QTest::addColumn<std::string>("model");
        QTest::addColumn<int>("layers");
        QTest::addColumn<bool>("leavesExperts");
        QTest::newRow("a layer") << std::string("llama") << 1 << false;
        QTest::newRow("without the experts") << std::string("gpt_oss") << 99 << true;
        QTest::newRow("both") << std::string("qwen3_next") << 2 << true;
    }

    void aModelThatIsSharedWithTheCpuMatchesTransformers() {
        QFETCH(std::string, model);
        QFETCH(int, layers);
        QFETCH(bool, leavesExperts);
        Engine engine = onGpu(tinyModel(model), {layers, leavesExperts});
        const ReferenceRun run = referenceRun(model);
        Session session(engine, {.context = run.context, .batch = 23, .cache = CacheType::F32, .sinks = run.sinks});
        VERIFY_CLOSE(rowsAt(run, logitsOf(session, run.tokens)), run.logits);
        QCOMPARE(layersOnGpu(engine), std::min(layers, engine.info().layers));
        QCOMPARE(engine.gpu().value_or(GpuShare()).leavesExperts, leavesExperts);
    }

    void aTokenTakesOneSubmissionAndBringsBackOneRow() {
        Engine engine = onGpu(tinyModel("qwen3_moe"));
        const GpuTraffic traffic = Stopwatch(engine).traffic({.session = exact, .depth = 20, .steps = 5});
        QCOMPARE(traffic.submissions, 5U);
        QCOMPARE(traffic.receivedBytes, 5 * sizeof(float) * engine.info().vocabulary);
    }

    void editsDraftsAndSavedCachesGiveTheCpusTokens_data() {
        QTest::addColumn<std::string>("model");
        QTest::addColumn<fs::path>("draft");
        QTest::addColumn<int>("layers");
        QTest::newRow("recurrent, with its own head") << std::string("qwen35") << fs::path() << 99;
        QTest::newRow("windows, with an assistant")
            << std::string("gemma4") << referenceData("heads/gemma4_assistant") << 5;
        QTest::newRow("split, with a draft model") << std::string("llama") << tinyModel("llama") << 1;
    }

    void editsDraftsAndSavedCachesGiveTheCpusTokens() {
        QFETCH(std::string, model);
        QFETCH(fs::path, draft);
        QFETCH(int, layers);
        const auto draftFile = draft.empty() ? nullptr : std::make_unique<ModelFile>(draft, ModelFile::Use::Draft);
        Engine cpu = onCpu(tinyModel(model), draftFile.get());
        Engine gpu = onGpu(tinyModel(model), {.layers = layers, .draft = draftFile.get(), .isRequired = true});
        const QTemporaryDir folder;
        const fs::path saved = folder.filePath("cache").toStdString();
        // The third turn wraps.
        const SessionOptions options{.context = 64, .batch = 16, .cache = CacheType::F32};
        Session expected(cpu, options);
        auto session = std::make_unique<Session>(gpu, options);
        std::vector<Token> text = promptFor(model, 20);
        for (int turn = 0; turn < 5; ++turn) {
            if (turn == 1 || turn == 4)
                text[text.size() - 10] = text[text.size() - 10] == 5 ? 6 : 5;
            if (turn == 2) {
                while (!session->save(saved)) {
                }
                QVERIFY(!Session(cpu, options).restore(saved));
                session = std::make_unique<Session>(gpu, options);
                QVERIFY(session->restore(saved));
            }
            if (turn == 3) {
                auto copy = std::make_unique<Session>(gpu, options);
                copy->copyFrom(*session);
                session = std::move(copy);
            }
            const std::vector<Token> tokens = replyTo(*session, text);
            QCOMPARE(tokens, replyTo(expected, text));
            QCOMPARE(session->progress().reusedTokens, expected.progress().reusedTokens);
            QCOMPARE_GT(session->progress().draftedTokens, 0);
            if (turn < 2)
                QCOMPARE(session->progress().acceptedTokens, expected.progress().acceptedTokens);
            text.insert(text.end(), tokens.begin(), tokens.end());
        }
        QCOMPARE_GT(layersOnGpu(gpu), 0);
    }

    void picturesMatchTransformers_data() {
        QTest::addColumn<std::string>("model");
        for (const auto& entry : fs::directory_iterator(referenceData("sighted")))
            if (const std::string name = entry.path().filename();
                exists(entry.path() / "chats.json") &&
                (name == "gemma3" || name == "qwen3_vl" || qEnvironmentVariableIsSet("PARLOR_TEST_ALL")))
                QTest::newRow(name.c_str()) << name;
    }

    void picturesMatchTransformers() {
        QFETCH(std::string, model);
        Engine engine = onGpu(sightedModel(model), {.isRequired = true}, ModelFile::Use::Text);
        for (const ReferenceChat& chat : referenceChats(model)) {
            Session session(engine, {.context = 1024, .cache = CacheType::F32});
            VERIFY_CLOSE(rowsOf(session, chat), chat.logits);
        }
    }

    void aFaultAtAnyMomentCostsNoToken_data() {
        QTest::addColumn<Fault>("fault");
        QTest::addColumn<int>("after");
        for (const int after : {0, 2, 5, 9})
            QTest::addRow("a loss after %d submissions", after) << Fault::Loss << after;
        for (const int after : {0, 2, 6})
            QTest::addRow("no memory after %d allocations", after) << Fault::NoMemory << after;
    }

    void aFaultAtAnyMomentCostsNoToken() {
        QFETCH(Fault, fault);
        QFETCH(int, after);
        const std::vector<Token> prompt = promptFor("qwen35");
        ReplyOptions sampled = greedy;
        sampled.sampling = {.seed = 7};
        Engine cpu = onCpu(tinyModel("qwen35"));
        Session reference(cpu, exact);
        Engine engine = onGpu(tinyModel("qwen35"), {.isRequired = true});
        Session idle(engine, exact);
        Session session(engine, exact);
        replyTo(idle, std::span(prompt).first(3), {.maxTokens = 1});

        injectFault(fault, after);
        QCOMPARE(replyTo(session, prompt, sampled), replyTo(reference, prompt, sampled));
        QVERIFY(hasFaultStruck());
        QVERIFY(!engine.gpu());
        QCOMPARE(session.progress().notices.size(), 1U);
        VERIFY_CONTAINS(session.progress().notices.back(),
                        fault == Fault::Loss ? "stopped answering" : "ran out of memory");
        QCOMPARE(engine.info().notices.back(), session.progress().notices.back());
        QCOMPARE(session.progress().readTokens, 40);
        QCOMPARE(replyTo(idle, prompt), replyTo(reference, prompt));
    }

    void repliesThatRunTogetherAllOutliveALoss() {
        const std::vector<Token> text = promptFor("llama");
        const std::array prompts{std::span(text).first(9), std::span(text).last(35)};
        Engine cpu = onCpu(tinyModel("llama"));
        Engine engine = onGpu(tinyModel("llama"));
        Session first(engine, exact);
        Session second(engine, exact);
        ReplyOptions scoring = greedy;
        scoring.scoresPrompt = true;
        first.startCompletion(prompts[0], greedy);
        second.startCompletion(prompts[1], scoring);
        injectFault(Fault::Loss, 4);
        std::map<const Session*, std::vector<Token>> made;
        for (std::vector<SharedStep> steps{{&first}, {&second}}; !steps.empty();) {
            Session::stepTogether(steps);
            for (const SharedStep& step : steps) {
                QVERIFY(!step.error);
                if (const auto token = step.made.token)
                    made[step.session].push_back(*token);
            }
            std::erase_if(steps, [](const SharedStep& step) { return step.made.stop.has_value(); });
        }
        QVERIFY(!engine.gpu());
        Session reference(cpu, exact);
        QCOMPARE(made[&first], replyTo(reference, prompts[0]));
        QCOMPARE(made[&second], replyTo(reference, prompts[1], scoring));
        const auto scoresOf = [](const Session& session) {
            Row scores(session.progress().promptOdds.size());
            std::ranges::transform(session.progress().promptOdds, scores.begin(),
                                   [](const Odds& odds) { return odds.chosen.logProbability; });
            return std::vector<Row>{scores};
        };
        VERIFY_CLOSE(scoresOf(second), scoresOf(reference));
    }

    void evaluatingGivesEachRowOnceAcrossALoss() {
        const ReferenceRun run = referenceRun("llama");
        Engine engine = onGpu(tinyModel("llama"));
        const SessionOptions options{.context = run.context, .batch = 7, .cache = CacheType::F32, .sinks = run.sinks};
        Session session(engine, options);
        Session paused(engine, options);
        std::vector<Row> inTwoParts = logitsOf(paused, std::span(run.tokens).first(10));
        injectFault(Fault::Loss, 3);
        VERIFY_CLOSE(rowsAt(run, logitsOf(session, run.tokens)), run.logits);
        QVERIFY(!engine.gpu());
        std::ranges::copy(logitsOf(paused, std::span(run.tokens).subspan(10)), std::back_inserter(inTwoParts));
        VERIFY_CLOSE(rowsAt(run, inTwoParts), run.logits);
    }

    void aPictureThatWasHalfSeenOutlivesALoss() {
        Engine engine = onGpu(sightedModel("gemma3"), {}, ModelFile::Use::Text);
        const ReferenceChat chat = referenceChats("gemma3").back();
        Session session(engine, {.context = 1024, .cache = CacheType::F32});
        injectFault(Fault::Loss, 2);
        VERIFY_CLOSE(rowsOf(session, chat), chat.logits);
        QVERIFY(!engine.gpu());
    }

    void aLostCacheIsNeitherSavedNorCopied() {
        const std::vector<Token> prompt = promptFor("llama");
        Engine engine = onGpu(tinyModel("llama"));
        Session session(engine, exact);
        const std::vector<Token> expected = replyTo(session, prompt);
        const QTemporaryDir folder;
        injectFault(Fault::Loss);
        VERIFY_CONTAINS(errorFrom([&] { session.save(folder.filePath("cache").toStdString()); }), "stopped answering");
        Session copy(engine, exact);
        copy.copyFrom(session);
        QCOMPARE(copy.usedTokens(), 0);
        QCOMPARE(replyTo(copy, prompt), expected);
        QCOMPARE(replyTo(session, prompt), expected);
    }

    void aLoadThatFailsGoesToTheCpuUnlessTheGpuIsRequired() {
        const ReferenceRun run = referenceRun("llama");
        for (const auto& [fault, after] :
             {std::pair{Fault::NoMemory, 0}, {Fault::NoMemory, 1}, {Fault::NoMemory, 2}, {Fault::Loss, 0}}) {
            injectFault(fault, after);
            Engine engine = onGpu(tinyModel("llama"));
            QVERIFY(!engine.gpu());
            VERIFY_CONTAINS(engine.info().notices.back(), "runs on the CPU instead");
            Session session(engine, {.context = run.context, .cache = CacheType::F32});
            VERIFY_CLOSE(rowsAt(run, logitsOf(session, run.tokens)), run.logits);

            injectFault(fault, after);
            QVERIFY_THROWS_EXCEPTION(DeviceLost, onGpu(tinyModel("llama"), {.isRequired = true}));
        }
    }

    void aTrialFindsAGpuThatComputesWrongly() {
        const DeviceTrial trial(ModelFile(tinyModel("qwen3_moe"), ModelFile::Use::Tokens), {.threads = 1});
        QCOMPARE_GT(trial.onGpu(testGpu()).writing, 0);
        QCOMPARE_GT(trial.onCpu().reading, 0);
        const DeviceTrial dense(ModelFile(tinyModel("llama")), {.threads = 1});
        injectFault(Fault::WrongResults);
        VERIFY_CONTAINS(errorFrom([&] { dense.onGpu(testGpu()); }), "gives other results than the CPU");
    }
};

QTEST_GUILESS_MAIN(GpuEngineTest)
#include "gpu_engine_test.moc"
