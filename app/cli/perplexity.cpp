#include "app/cli/files.h"
#include "app/cli/model_options.h"
#include "engine/base/fail.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <utility>

namespace parlor::cli {
namespace {

double surprise(std::span<const float> logits, Token token) {
    const float peak = std::ranges::max(logits);
    double total = 0;
    for (const float logit : logits)
        total += std::exp(logit - peak);
    return std::log(total) + peak - logits[token];
}

} // namespace

/// Reads the text once, through the ring, and scores every token after the first.
void perplexity(const Arguments& arguments) {
    const auto engine = loadEngine(arguments);
    const auto tokens = encodeFile(arguments.file, [&](std::string_view text) { return engine->tokenizePrompt(text); });
    if (tokens.size() < 2)
        fail("{} is too short: perplexity needs at least two tokens.", label(arguments.file));

    Session session(*engine,
                    sessionOptions(arguments, std::min<std::size_t>(tokens.size(), engine->info().defaultContext)));
    if (std::cmp_greater(tokens.size(), session.capacity()))
        printNotices({fmt::format("The text has {} tokens, and each sees at most {}. --context changes that.",
                                  tokens.size(), session.capacity())});
    double total = 0;
    std::size_t scored = 0;
    session.evaluate(tokens, Session::Logits::All, [&](std::span<const float> logits) {
        if (scored + 1 < tokens.size())
            total += surprise(logits, tokens[++scored]);
    });
    const double result = std::exp(total / static_cast<double>(scored));
    if (arguments.json)
        printJson({{"perplexity", result}, {"tokens", scored}, {"context", session.capacity()}});
    else
        std::cout << fmt::format("Perplexity {:.4f} over {} tokens\n", result, scored);
}

} // namespace parlor::cli
