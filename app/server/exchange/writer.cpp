#include "app/server/exchange/writer.h"

#include "engine/base/input_checks.h"

#include <fmt/chrono.h>
#include <nlohmann/json.hpp>

namespace parlor::server {
namespace {

Json entryOf(const SpeltOdds& odds) {
    return {{"token", odds.bytes},
            {"logprob", odds.logProbability},
            {"bytes", std::vector<std::uint8_t>(odds.bytes.begin(), odds.bytes.end())}};
}

void addTiming(Json& timings, const std::string& name, int tokens, double seconds) {
    timings[name + "_n"] = tokens;
    timings[name + "_ms"] = 1000 * seconds;
    timings[name + "_per_token_ms"] = tokens > 0 ? 1000 * seconds / tokens : 0;
    timings[name + "_per_second"] = seconds > 0 ? tokens / seconds : 0;
}

} // namespace

std::string textOf(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

bool isWholeText(const std::string& bytes) {
    return Json::parse(textOf(bytes)) == bytes;
}

Json orNull(const std::string& text) {
    return text.empty() ? Json() : Json(text);
}

std::string timeText(std::int64_t millisecondsSince1970) {
    const std::int64_t time = std::max<std::int64_t>(millisecondsSince1970, 0);
    return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(static_cast<std::time_t>(time / 1000)), time % 1000);
}

std::int64_t millisecondsNow() {
    using namespace std::chrono;
    return duration_cast<milliseconds>(system_clock::now().time_since_epoch()).count();
}

std::string eventOf(const Json& data) {
    return "data: " + textOf(data) + "\n\n";
}

std::string typedEventOf(const Json& data) {
    return "event: " + data["type"].get<std::string>() + "\n" + eventOf(data);
}

Json argumentsOf(const Piece& call) {
    return call.text.empty() ? Json::object() : Json::parse(withoutLoneSurrogates(call.text));
}

Json oddsOf(const std::vector<AnswerToken>& tokens) {
    Json list = Json::array();
    for (const AnswerToken& token : tokens) {
        Json& likeliest = list.emplace_back(entryOf(token.chosen))["top_logprobs"] = Json::array();
        std::ranges::transform(token.likeliest, std::back_inserter(likeliest), entryOf);
    }
    return list;
}

Json timingsOf(const Usage& usage) {
    Json timings = {{"cache_n", usage.cachedTokens}};
    addTiming(timings, "prompt", usage.readTokens(), usage.readingSeconds);
    addTiming(timings, "predicted", usage.replyTokens, usage.writingSeconds);
    if (usage.draftedTokens > 0) {
        timings["draft_n"] = usage.draftedTokens;
        timings["draft_n_accepted"] = usage.acceptedTokens;
    }
    return timings;
}

} // namespace parlor::server
