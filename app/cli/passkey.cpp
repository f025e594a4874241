#include "app/cli/files.h"
#include "app/cli/model_options.h"
#include "app/cli/streaming.h"
#include "engine/base/fail.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <iostream>
#include <numeric>
#include <random>

namespace parlor::cli {
namespace {

constexpr std::size_t usualPasskeyContext = 4096;
constexpr int answerTokens = 16;
constexpr int markerTokens = 8; ///< What a template may put before a reply's text, such as empty thinking.
constexpr auto answerStart = "The pass key is";

/// None has a digit.
constexpr std::array fillerSentences{"The ferry leaves the harbour at dawn.",   "A gull circles over the market.",
                                     "The baker sets out the morning's bread.", "Rain has darkened the cobbles.",
                                     "Somebody is mending a net on the quay.",  "The church clock runs a little slow.",
                                     "By evening the boats are home again."};

/// A request to find the key, which stands after `before` of the filler's sentences.
std::string haystack(int sentences, int before, const std::string& key) {
    std::string text = "A pass key is hidden in the text below. Find it, and remember it.\n\n";
    for (int index = 0; index <= sentences; ++index) {
        if (index == before)
            text += fmt::format("The pass key is {0}. Remember that {0} is the pass key. ", key);
        if (index < sentences)
            text += fmt::format("{} ", fillerSentences[index % fillerSentences.size()]);
    }
    text.pop_back();
    return text + "\n\nWhat is the pass key?";
}

std::string firstNumberIn(const std::string& text) {
    constexpr auto digits = "0123456789";
    const std::size_t begin = std::min(text.find_first_of(digits), text.size());
    return text.substr(begin, text.find_first_not_of(digits, begin) - begin);
}

/// Asks through the chat template, if the model has one. The answer is begun for it, so that it neither thinks nor
/// chats first.
class Examiner {
public:
    Examiner(Engine& engine, Session& session) : engine_(engine), session_(session) {}

    /// The most sentences of filler that leave room for the answer.
    int fittingSentences(const std::string& key) const {
        const auto tokensWith = [&](int sentences) { return tokensToAnswer(haystack(sentences, 0, key)); };
        if (const int least = tokensWith(fillerSentences.size()); least > session_.capacity())
            fail("A context of {} tokens is too short to hide a pass key in. Give --context {} or more.",
                 session_.capacity(), least);
        int fitting = fillerSentences.size();
        // Each sentence has several tokens.
        for (int tooMany = session_.capacity() / 4; tooMany - fitting > 1;) {
            const int middle = std::midpoint(fitting, tooMany);
            (tokensWith(middle) <= session_.capacity() ? fitting : tooMany) = middle;
        }
        return fitting;
    }

    std::string ask(const std::string& question) {
        const ReplyOptions greedy{.sampling = {.temperature = 0}, .maxTokens = answerTokens, .wrap = false};
        if (engine_.info().hasChatTemplate)
            session_.startChat(std::array{Message{"user", question}, Message{"assistant", answerStart}}, greedy,
                               {.thinking = false, .continuesLast = true});
        else
            session_.startCompletion(asCompletion(question), greedy);
        return finishReply(session_, false, {}).message.content;
    }

private:
    std::vector<Token> asCompletion(const std::string& question) const {
        return engine_.tokenizePrompt(question + ' ' + answerStart);
    }

    int tokensToAnswer(const std::string& question) const {
        if (!engine_.info().hasChatTemplate)
            return static_cast<int>(asCompletion(question).size()) + answerTokens;
        return session_.measureChat(std::array{Message{"user", question}}, {.thinking = false}).wholeTokens +
               static_cast<int>(engine_.tokenizePrompt(answerStart).size()) + markerTokens + answerTokens;
    }

    Engine& engine_;
    Session& session_;
};

} // namespace

void passkey(const Arguments& arguments) {
    const auto engine = loadEngine(arguments);
    Session session(
        *engine, sessionOptions(arguments, std::min<std::size_t>(usualPasskeyContext, engine->info().defaultContext)));
    Examiner examiner(*engine, session);

    std::mt19937 random; // Every run hides the same keys, so that runs can be compared.
    auto trials = nlohmann::ordered_json::array();
    int foundCount = 0;
    for (int place = 0; place < arguments.depths; ++place) {
        const int key = 10'000 + static_cast<int>(random() % 90'000);
        const std::string spelt = std::to_string(key);
        const double depth = arguments.depths == 1 ? 0.5 : static_cast<double>(place) / (arguments.depths - 1);
        const int sentences = examiner.fittingSentences(spelt);
        const std::string answer =
            examiner.ask(haystack(sentences, static_cast<int>(std::lround(depth * sentences)), spelt));
        const std::size_t tokens = session.progress().prompt.size();
        const std::string number = firstNumberIn(answer);
        const bool found = number == spelt;
        foundCount += found ? 1 : 0;
        trials.push_back(
            {{"depth", depth}, {"prompt_tokens", tokens}, {"key", key}, {"answer", answer}, {"found", found}});
        if (!arguments.json)
            std::cout << fmt::format("At {:3.0f}% of {} tokens: {} {}{}\n", 100 * depth, tokens,
                                     found ? "found" : "missed", key,
                                     found ? "" : ", and said " + (number.empty() ? "no number" : number))
                      << std::flush;
    }
    if (arguments.json)
        printJson({{"context", session.capacity()}, {"found", foundCount}, {"trials", trials}});
    else
        std::cout << fmt::format("Found {} of {} in a context of {} tokens\n", foundCount, arguments.depths,
                                 session.capacity());
}

} // namespace parlor::cli
