#include "engine/decode/recommended.h"
#include "engine/decode/sampler.h"
#include "engine/kernels/kernels.h"
#include "tests/support/test_data.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTemporaryDir>
#include <QTest>

#include <cmath>
#include <map>
#include <numeric>
#include <random>

using namespace parlor;
using namespace parlor::test;

namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr Sampling unfiltered{.temperature = 1, .topK = 0, .topP = 1, .minP = 0, .repeatLastN = -1};

template <typename T>
std::vector<T> numbers(const QJsonValue& array) {
    std::vector<T> values;
    for (const auto& value : array.toArray())
        values.push_back(static_cast<T>(value.toDouble()));
    return values;
}

std::vector<Token> tokensAfter(std::vector<float> logits, const Sampling& sampling) {
    Sampler sampler;
    std::vector<Token> tokens;
    for (const auto& candidate : sampler.candidates(logits, {}, sampling))
        tokens.push_back(candidate.token);
    return tokens;
}

constexpr int draws = 40'000;
constexpr double fourDeviations = 0.01; ///< Of a share of that many draws.

Token walkTo(double share, std::span<const Sampler::Candidate> candidates) {
    double left = 0;
    for (const auto& candidate : candidates)
        left += share * candidate.weight;
    return std::ranges::find_if(candidates, [&](const auto& next) { return (left -= next.weight) < 0; })->token;
}

Sampling recommendedBy(std::string_view generationConfig) {
    const QTemporaryDir temporary;
    const std::filesystem::path folder = temporary.path().toStdString();
    writeFile(folder / "config.json", "{}");
    if (!generationConfig.empty())
        writeFile(folder / "generation_config.json", generationConfig);
    return recommendedSampling(openCheckpoint(folder, Contents::TextOnly));
}

} // namespace

class SamplerTest : public QObject {
    Q_OBJECT

private slots:
    void givesTransformersProbabilities_data() {
        QTest::addColumn<QJsonValue>("expected");
        int number = 0;
        for (const QJsonValue value : reference_["cases"].toArray())
            QTest::addRow("case %d", number++) << value;
    }
    void givesTransformersProbabilities() {
        QFETCH(const QJsonValue, expected);
        const auto setting = [&](const char* name) { return static_cast<float>(expected[name].toDouble()); };
        auto logits = numbers<float>(reference_["logits"]);
        const auto candidates = sampler_.candidates(logits, numbers<Token>(reference_["history"]),
                                                    {.temperature = setting("temperature"),
                                                     .topK = expected["top_k"].toInt(),
                                                     .topP = setting("top_p"),
                                                     .minP = setting("min_p"),
                                                     .repeatPenalty = setting("repetition_penalty")});
        const auto tokens = numbers<Token>(expected["tokens"]);
        const auto probabilities = numbers<double>(expected["probabilities"]);
        QCOMPARE(candidates.size(), tokens.size());
        const double total = std::transform_reduce(candidates.begin(), candidates.end(), 0.0, std::plus(),
                                                   [](const Sampler::Candidate& c) { return double{c.weight}; });
        for (std::size_t i = 0; i < tokens.size(); ++i) {
            QCOMPARE(candidates[i].token, tokens[i]);
            // An exponent of up to 80 is rounded to a float twice.
            QVERIFY(std::abs(candidates[i].weight / total / probabilities[i] - 1) < 2 * 80 * 0x1p-24);
        }
    }

    void penaltiesCountTheLatestTokens() {
        const auto penalized = [this](int lastN) {
            std::vector<float> logits{8, 8, -8, 8};
            sampler_.candidates(
                logits, std::vector{0, 1, 1, 2, 1},
                {.repeatPenalty = 2, .repeatLastN = lastN, .presencePenalty = 1, .frequencyPenalty = 0.25F});
            return logits;
        };
        QCOMPARE(penalized(-1), (std::vector<float>{2.75, 2.25, -17.25, 8}));
        QCOMPARE(penalized(64), penalized(-1));
        QCOMPARE(penalized(3), (std::vector<float>{8, 2.5, -17.25, 8}));
        QCOMPARE(penalized(0), (std::vector<float>{8, 8, -8, 8}));
    }

    void greedyTakesTheFirstOfTheLargest() {
        std::vector<float> logits(1000, -5);
        logits[700] = logits[130] = logits[999] = -1;
        QCOMPARE(tokensAfter(logits, {.temperature = 0}), std::vector{130});
        QCOMPARE(tokensAfter(logits, {.temperature = 1e-38F}), (std::vector{130, 700, 999}));
    }

    void topKFindsTheLargestInAnyOrder() {
        std::vector<float> logits(1000);
        std::iota(logits.begin(), logits.end(), 0.0F);
        constexpr Sampling topThree{.temperature = 100, .topK = 3, .topP = 1};
        QCOMPARE(tokensAfter(logits, topThree), (std::vector{999, 998, 997}));
        std::ranges::reverse(logits);
        QCOMPARE(tokensAfter(logits, topThree), (std::vector{0, 1, 2}));
    }

    void maskedTokensAreNeverCandidates() {
        QCOMPARE(tokensAfter({-infinity, 1, -infinity, 2}, unfiltered), (std::vector{3, 1}));
    }

    void refusesLogitsThatAreNotNumbers() {
        for (const Sampling& sampling : {Sampling{}, Sampling{.temperature = 0}, unfiltered}) {
            for (const float bad : {NAN, infinity})
                for (const std::size_t place : {0, 500, 999}) {
                    std::vector<float> logits(1000);
                    logits[place] = bad;
                    VERIFY_CONTAINS(errorFrom([&] { tokensAfter(logits, sampling); }), "not a number");
                }
            VERIFY_CONTAINS(errorFrom([&] { tokensAfter({-infinity, -infinity}, sampling); }), "not a number");
        }
    }

    void picksInProportionToWeight() {
        const std::vector<Sampler::Candidate> candidates{{7, 1}, {3, 0.75}, {9, 0.25}};
        std::map<Token, int> counts;
        for (std::uint64_t position = 0; position < draws; ++position)
            ++counts[Sampler::pick(candidates, randomAt(1, position))];
        for (const auto& [token, weight] : candidates)
            QCOMPARE_LT(std::abs(1.0 * counts[token] / draws - weight / 2), fourDeviations);
    }

    /// By a walk along the weights they would agree one time in ten.
    void twoModelsThatRankAPairDifferentlyMostlyDrawAlike() {
        const std::vector<Sampler::Candidate> one{{7, 0.55F}, {3, 0.45F}};
        const std::vector<Sampler::Candidate> other{{3, 0.55F}, {7, 0.45F}};
        int alike = 0;
        for (std::uint64_t position = 0; position < draws; ++position)
            alike += Sampler::pick(one, randomAt(1, position)) == Sampler::pick(other, randomAt(1, position)) ? 1 : 0;
        QCOMPARE_LT(std::abs(1.0 * alike / draws - 0.9), fourDeviations);
    }

    void aGreedyTokensLeadIsItsProbability() {
        const std::vector logits{std::log(0.1F), std::log(0.6F), std::log(0.3F)};
        QCOMPARE_LT(std::abs(sampler_.leadOf(1, logits, {.temperature = 0}, 0.3) - 0.6F), 1e-6F);
    }

    void aWideChoiceIsTheSameWithoutRankingEveryToken() {
        constexpr int size = 5003;
        std::vector<float> logits(size);
        std::ranges::generate(logits, [random = std::mt19937()]() mutable { return (random() % 12000) / 1000.0F; });
        const std::vector<float> before = logits;
        const std::vector<Token> history{3, 3, 4000};
        for (const Kernels* kernels : {&blasKernels(), avx2Kernels(), avx512Kernels()}) {
            if (kernels == nullptr)
                continue;
            Sampler sampler(*kernels);
            for (const auto& [topP, minP] : {std::pair{1.0F, 0.0F}, {0.9F, 0.0F}, {1.0F, 0.1F}}) {
                Sampling open{.temperature = 0.8F, .topK = 0, .topP = topP, .minP = minP, .repeatPenalty = 2};
                Sampling ranked = open;
                ranked.topK = size;
                for (const double random : {0.0, 0.05, 0.4, 0.8, 0.97}) {
                    std::vector<float> copy = before;
                    const auto all = sampler_.candidates(copy, history, ranked);
                    QCOMPARE(sampler.choose(logits, history, open, random),
                             topP == 1 && minP == 0 ? walkTo(random, all) : Sampler::pick(all, random));
                    QVERIFY(logits == before);
                }
            }
        }
    }

    void neighbouringSeedsAndPositionsAreIndependent() {
        for (const std::uint64_t seedStep : {0, 1}) {
            std::vector<int> pairs(16);
            for (std::uint64_t seed = 0; seed < 200; seed += 2)
                for (std::uint64_t position = 0; position < 320; position += 2)
                    ++pairs.at(4 * static_cast<int>(4 * randomAt(seed, position)) +
                               static_cast<int>(4 * randomAt(seed + seedStep, position + 1 - seedStep)));
            double chiSquared = 0;
            for (const int count : pairs)
                chiSquared += (count - 1000) * (count - 1000) / 1000.0;
            QVERIFY(chiSquared < 37.7); // The 99.9th percentile for 15 degrees of freedom.
        }
    }

    void valuesOutOfRangeAreNamed() {
        QCOMPARE(errorFrom([] { checkSampling({}); }), "");
        VERIFY_CONTAINS(errorFrom([] { checkSampling({.temperature = NAN}); }), "temperature");
        VERIFY_CONTAINS(errorFrom([] { checkSampling({.topK = -1}); }), "top-k is -1");
        VERIFY_CONTAINS(errorFrom([] { checkSampling({.topP = 95}); }), "top-p is 95");
        VERIFY_CONTAINS(errorFrom([] { checkSampling({.repeatPenalty = 0}); }), "repeat penalty");
    }

    void startsFromTheModelsOwnValues() {
        Sampling own{.temperature = 0.25, .topK = 20, .topP = 0.5, .minP = 0.125, .repeatPenalty = 1.5};
        QCOMPARE(recommendedBy(R"({"temperature": 0.25, "top_k": 20, "top_p": 0.5, "min_p": 0.125,
                                   "repetition_penalty": 1.5})"),
                 own);
        own.repeatLastN = 128;
        QCOMPARE(recommendedSampling(openCheckpoint(referenceData("files/sampling.gguf"))), own);

        QCOMPARE(recommendedBy(""), Sampling{});
        QCOMPARE(recommendedSampling(openCheckpoint(referenceData("files/whole.gguf"))), Sampling{});
        QCOMPARE(recommendedBy(R"({"temperature": 1, "top_p": 95, "min_p": null})"), Sampling{.temperature = 1});
        // Models published for vLLM turn top-k off in this way.
        QCOMPARE(recommendedBy(R"({"top_k": -1})"), Sampling{.topK = 0});
    }

private:
    const QJsonDocument reference_ = QJsonDocument::fromJson(readFile(referenceData("sampler.json")).c_str());
    Sampler sampler_;
};

QTEST_GUILESS_MAIN(SamplerTest)
#include "sampler_test.moc"
