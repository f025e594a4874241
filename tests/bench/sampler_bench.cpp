// Times what a reply spends outside the model: laying out and tokenising a chat, and choosing each token.
//
//     sampler_bench MODEL
//
// The model lends its tokenizer and template. The logits are made up, for a vocabulary of 150,000.

#include "engine/decode/sampler.h"
#include "engine/formats/checkpoint.h"
#include "engine/kernels/kernels.h"
#include "engine/text/chat_format.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <random>

namespace parlor::bench {
namespace {

constexpr std::size_t vocabulary = 150'000;
constexpr int replyTokens = 200;
constexpr double secondsPerToken = 1.0 / 50;

template <typename Work>
double secondsFor(const Work& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Zipf's law in a random order, from a wide choice (the likeliest token has 26%) to a narrow one (92%).
std::vector<std::vector<float>> makeLogits() {
    std::mt19937 random;
    std::vector<std::vector<float>> rows;
    for (const float exponent : {1.3F, 1.5F, 2.0F, 3.0F, 4.0F}) {
        std::vector<float>& row = rows.emplace_back(vocabulary);
        for (std::size_t rank = 0; rank < vocabulary; ++rank)
            row[rank] = 20 - exponent * std::log(static_cast<float>(rank + 1));
        std::ranges::shuffle(row, random);
    }
    return rows;
}

double timePrompt(const std::filesystem::path& model) {
    const Checkpoint checkpoint = openCheckpoint(model);
    const Tokenizer tokenizer(checkpoint);
    const ChatFormat format(checkpoint, tokenizer);
    std::vector<Message> messages;
    for (int turn = 0; turn < 41; ++turn) {
        Message& message = messages.emplace_back(Message{turn % 2 == 0 ? "user" : "assistant", {}});
        for (int line = 0; line < 5; ++line)
            message.content += fmt::format("On day {}, the harbour's {} lighthouses were repainted. ", turn, line);
    }
    std::size_t tokens = 0;
    const double seconds = secondsFor([&] { tokens = format.prompt(messages, tokenizer, {}).tokens.size(); });
    fmt::print("A chat of {} tokens is laid out and tokenised in {:.1f} ms\n", tokens, seconds * 1e3);
    return seconds;
}

void timeSampling(const Kernels& kernels, double promptSeconds) {
    const std::pair<const char*, Sampling> cases[] = {
        {"greedy", {.temperature = 0}},
        {"defaults", {}},
        {"penalties", {.repeatPenalty = 1.1F, .repeatLastN = -1}},
        {"min-p alone", {.temperature = 1, .topK = 0, .topP = 1}},
        {"top-p alone", {.temperature = 1, .topK = 0, .minP = 0}},
        {"no filter", {.temperature = 1, .topK = 0, .topP = 1, .minP = 0}},
    };
    auto rows = makeLogits();
    std::vector<Token> history(4000);
    std::ranges::generate(history, [random = std::mt19937()]() mutable { return random() % 2000; });
    Sampler sampler(kernels);
    fmt::print("{}: µs a token, and the share of a reply of {} tokens at 50 tokens/s\n", kernels.name, replyTokens);
    for (const auto& [name, sampling] : cases) {
        double choosing = 0;
        double rating = 0;
        for (int position = 0; position < replyTokens; ++position) {
            std::vector<float>& logits = rows[position % rows.size()];
            Token token = 0;
            choosing += secondsFor([&] { token = sampler.choose(logits, history, sampling, randomAt(1, position)); });
            rating += secondsFor([&] { sampler.odds(logits, token, 5); });
        }
        fmt::print("  {:12} {:5.0f} to choose, {:4.0f} for the odds: {:.2f}%\n", name, choosing / replyTokens * 1e6,
                   rating / replyTokens * 1e6,
                   100 * (promptSeconds + choosing + rating) / (replyTokens * secondsPerToken));
    }
}

} // namespace
} // namespace parlor::bench

int main(int argc, char** argv) try {
    using namespace parlor;
    const double promptSeconds = bench::timePrompt(argc > 1 ? argv[1] : "");
    for (const Kernels* kernels : {avx512Kernels(), avx2Kernels()})
        if (kernels != nullptr)
            bench::timeSampling(*kernels, promptSeconds);
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
