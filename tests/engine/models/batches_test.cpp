#include "engine/cpu/cpu_device.h"
#include "tests/engine/models/rig.h"
#include "tests/engine/models/sealed_device.h"
#include "tests/support/seeds.h"

#include <QTest>

#include <deque>
#include <random>

using namespace parlor;
using namespace parlor::test;

namespace {

/// Other rows in a product change only the order of its sums.
constexpr double roundingTolerance = 2e-5;

/// A sequence that is read a few tokens at a time, with logits for some of them.
struct Lane {
    Lane(Rig& rig, ReferenceRun wanted)
        : run(std::move(wanted)),
          cache(rig.pipeline.makeCache({static_cast<std::size_t>(run.context), 32, WeightType::F32})) {
        cache.setSinks(run.sinks);
    }

    /// A draft ends in wrong tokens, which are never committed.
    Segment plan(const ModelSpec& spec, std::mt19937& random) {
        kept = std::min<std::size_t>(run.tokens.size() - cache.length(), 1 + random() % (1U << random() % 5));
        tokens.assign(&run.tokens[cache.length()], run.tokens.data() + cache.length() + kept);
        const bool isDraft = random() % 4 == 0;
        tokens.resize(kept + (isDraft ? 3 : 0), 1);
        const std::size_t rows = isDraft ? tokens.size() : std::array<std::size_t, 3>{0, 1, kept}[random() % 3];
        logits.assign(rows * spec.vocabulary, NAN);
        return {&cache, tokens, logits, isDraft, run.tokens.size() > spec.longestShortSequence()};
    }

    void accept(const Rig& rig) {
        std::size_t position = cache.length() + tokens.size() - logits.size() / rig.spec.vocabulary;
        for (const Row& row : rig.rowsIn(logits))
            if (position++ < cache.length() + kept)
                seen.emplace(position - 1, row);
        cache.commit(kept);
    }

    ReferenceRun run;
    Cache cache;
    std::multimap<std::size_t, Row> seen;
    std::vector<Token> tokens;
    std::vector<float> logits;
    std::size_t kept = 0;
};

/// Four with different tokens and lengths. The last has a context of its own, which it outgrows.
std::vector<ReferenceRun> fourRuns(const std::string& model, std::mt19937& random) {
    std::vector<ReferenceRun> runs{referenceRun(model)};
    for (const auto& [length, context] : {std::pair{9, 256}, {61, 128}, {230, 40}}) {
        ReferenceRun& run = runs.emplace_back(ReferenceRun{"", context, 4, {}, {}, {}});
        for (int position = 0; position < length; ++position) {
            run.tokens.push_back(runs.front().tokens[random() % runs.front().tokens.size()]);
            run.positions.push_back(position);
        }
    }
    return runs;
}

/// In each call, every sequence that has tokens left reads some.
std::deque<Lane> readTogether(Rig& rig, const std::vector<ReferenceRun>& runs, std::mt19937& random) {
    std::deque<Lane> lanes;
    std::vector<Lane*> unfinished;
    unfinished.reserve(runs.size());
    for (const ReferenceRun& run : runs)
        unfinished.push_back(&lanes.emplace_back(rig, run));
    while (!unfinished.empty()) {
        std::ranges::shuffle(unfinished, random);
        std::vector<Segment> segments;
        segments.reserve(unfinished.size());
        for (Lane* lane : unfinished)
            segments.push_back(lane->plan(rig.spec, random));
        rig.pipeline.run(segments, 0);
        for (Lane* lane : unfinished)
            lane->accept(rig);
        // A short one starts again for as long as the one that wraps goes on, so that the calls stay full.
        for (Lane& lane : lanes)
            if (lane.cache.length() == lane.run.tokens.size() &&
                lanes.back().cache.length() < runs.back().tokens.size())
                lane.cache.rewind(0);
        std::erase_if(unfinished, [](const Lane* lane) { return lane->cache.length() == lane->run.tokens.size(); });
    }
    return lanes;
}

/// Of the rows that the lane has seen, against those that `expected` has for the run's positions.
double errorOf(const Lane& lane, const std::vector<Row>& expected) {
    std::vector<Row> actual;
    std::vector<Row> wanted;
    for (std::size_t index = 0; index < lane.run.positions.size(); ++index) {
        for (auto [row, end] = lane.seen.equal_range(lane.run.positions[index]); row != end; ++row) {
            actual.push_back(row->second);
            wanted.push_back(expected[index]);
        }
    }
    return largestError(actual, wanted);
}

} // namespace

class BatchesTest : public QObject {
    Q_OBJECT

private slots:
    void fourSequencesInOneCallGiveWhatEachGivesAlone_data() {
        QTest::addColumn<unsigned>("seed");
        QTest::addColumn<std::string>("model");
        for (const char* model : {"llama",
                                  "olmo2",
                                  "gemma3",
                                  "gemma4",
                                  "phi3_chat",
                                  "mixtral",
                                  "gpt_oss",
                                  "gemma4_moe",
                                  "deepseek_v2_lite",
                                  "deepseek_v3",
                                  "qwen35",
                                  "qwen35_moe",
                                  "granite_hybrid",
                                  "granite_hybrid_moe",
                                  "nemotron_h",
                                  "nemotron_h_moe",
                                  "lfm2",
                                  "ministral3",
                                  "lfm3",
                                  "muse_glimmer"})
            addSeededRows(2, model, [&](QTestData& row) { row << std::string(model); });
    }

    void fourSequencesInOneCallGiveWhatEachGivesAlone() {
        QFETCH(unsigned, seed);
        QFETCH(std::string, model);
        std::mt19937 random(seed);
        CpuDevice cpu(blasKernels(), 2, 2);
        Rig rig(tinyModel(model), cpu);
        const std::deque<Lane> lanes = readTogether(rig, fourRuns(model, random), random);
        QVERIFY(lanes.back().run.wraps());
        QCOMPARE_LT(errorOf(lanes.front(), lanes.front().run.logits), exactTolerance);
        for (const Lane& lane : lanes)
            QCOMPARE_LT(errorOf(lane, logitsOf(tinyModel(model), lane.run)), roundingTolerance);
    }

    void severalSequencesPassFromStageToStage_data() {
        QTest::addColumn<std::string>("model");
        for (const char* model : {"gemma4", "deepseek_v3", "qwen35", "nemotron_h", "lfm2"})
            QTest::addRow("%s", model) << std::string(model);
    }

    void severalSequencesPassFromStageToStage() {
        QFETCH(std::string, model);
        std::mt19937 random;
        CpuDevice cpu(blasKernels(), 1);
        const auto sealed = makeSealedDevice();
        Rig rig(tinyModel(model), {&cpu, sealed.get()}, {});
        for (const Lane& lane : readTogether(rig, fourRuns(model, random), random))
            QCOMPARE_LT(errorOf(lane, logitsOf(tinyModel(model), lane.run)), exactTolerance);
    }
};

QTEST_APPLESS_MAIN(BatchesTest)
#include "batches_test.moc"
