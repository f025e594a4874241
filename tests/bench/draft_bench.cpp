// Compares the speed of decoding with guesses and without, on real weights and at the default settings. Two sessions
// take turns, so that both meet the same machine.
//
//     draft_bench MODEL [DRAFT] < tests/bench/chat_prompts.json

#include "engine/session/session.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <iostream>

namespace parlor::bench {
namespace {

constexpr int replyTokens = 128;
/// Plain decoding takes the same time for any text, so it needs fewer steps.
constexpr int guessingSteps = 16;
constexpr int plainSteps = 3;

double speedUpFor(Engine& engine, const std::string& prompt) {
    const Message question{"user", prompt};
    Session plain(engine, {.context = 1024});
    Session guessing(engine, {.context = 1024});
    const Sampling& sampling = engine.info().recommended;
    plain.startChat({&question, 1}, {.sampling = sampling, .ignoreEnd = true, .speculate = false});
    guessing.startChat({&question, 1}, {.sampling = sampling, .maxTokens = replyTokens});
    for (bool hasEnded = false; !hasEnded;) {
        for (int step = 0; step < plainSteps; ++step)
            plain.step();
        for (int step = 0; step < guessingSteps && !hasEnded; ++step)
            hasEnded = guessing.step().stop.has_value();
    }
    const ReplyProgress& progress = guessing.progress();
    const double speedUp = progress.decodeTokensPerSecond / plain.progress().decodeTokensPerSecond;
    fmt::print("{:40.40} {:3} tokens, {:5.1f} to {:5.1f} tokens/s, {:.2f} times; {} of {} guesses were right\n",
               prompt.substr(0, prompt.find('\n')), progress.replyTokens, plain.progress().decodeTokensPerSecond,
               progress.decodeTokensPerSecond, speedUp, progress.acceptedTokens, progress.draftedTokens);
    std::fflush(stdout);
    return speedUp;
}

} // namespace
} // namespace parlor::bench

int main(int argc, char** argv) try {
    using namespace parlor;
    prepareProcess(argv);
    spdlog::set_level(spdlog::level::debug);
    const auto draft = argc > 2 ? std::optional(ModelFile(argv[2], ModelFile::Use::Draft)) : std::nullopt;
    Engine engine(ModelFile(argc > 1 ? argv[1] : ""), {.draft = draft ? &*draft : nullptr});
    std::vector<double> speedUps;
    for (const auto& prompt : nlohmann::json::parse(std::cin))
        speedUps.push_back(bench::speedUpFor(engine, prompt.get<std::string>()));
    std::ranges::sort(speedUps);
    const double median = (speedUps.at(speedUps.size() / 2) + speedUps.at((speedUps.size() - 1) / 2)) / 2;
    fmt::print("Median {:.2f}, from {:.2f} to {:.2f}\n", median, speedUps.front(), speedUps.back());
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
