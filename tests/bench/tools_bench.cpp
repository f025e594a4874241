// Asks a trained model questions that need a tool, with its calls held to their schemas and without, and counts the
// valid calls and the right answers. The answers in tool_questions.json are those of bc, GNU date and Debian's
// iso-codes.
//
//     tools_bench MODEL [QUESTIONS]

#include "engine/session/session.h"
#include "tests/bench/sample_tools.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <fstream>
#include <regex>

namespace parlor::bench {
namespace {

using Json = nlohmann::ordered_json;

constexpr int roundsWithCalls = 2;
constexpr int replyTokens = 120;
constexpr float nearTie = 0.3F;

struct Score {
    int questionsWithCall = 0;
    int calls = 0;
    int validCalls = 0;
    int rightAnswers = 0;
    int laterRounds = 0;
    int roundsThatReread = 0;
    int rereadTokens = 0;
};

/// It shares nothing with the grammar, and knows only the keywords that the sample tools have.
bool fits(const Json& value, const Json& schema) {
    if (schema.at("type") == "object") {
        const Json& properties = schema.at("properties");
        return value.size() == properties.size() && std::ranges::all_of(schema.at("required"), [&](const Json& name) {
                   const auto key = name.get<std::string>();
                   return value.contains(key) && fits(value[key], properties.at(key));
               });
    }
    const std::string pattern = schema.value("pattern", schema.contains("format") ? R"(^\d{4}-\d\d-\d\d$)" : "");
    const Json choices = schema.value("enum", Json::array({value}));
    return value.is_string() && std::regex_search(value.get<std::string>(), std::regex(pattern)) &&
           std::find(choices.begin(), choices.end(), value) != choices.end();
}

bool isValid(const ToolCall& call, const Json& tools) {
    return std::ranges::any_of(tools, [&](const Json& tool) {
        const Json& function = tool.at("function");
        return function.at("name") == call.name && fits(Json::parse(call.arguments), function.at("parameters"));
    });
}

/// A call that could not be read comes back as text.
bool holdsBrokenCall(const std::string& text) {
    return text.find("tool_call") != std::string::npos || text.find("\"arguments\"") != std::string::npos;
}

bool isRight(std::string text, const Json& answers) {
    text = std::regex_replace(text, std::regex(R"((\d),(?=\d{3}))"), "$1");
    return std::ranges::any_of(answers, [&](const Json& answer) {
        return std::regex_search(text, std::regex("\\b" + answer.get<std::string>() + "\\b", std::regex::icase));
    });
}

Message replyTo(Session& session, const std::vector<Message>& messages, const ChatOptions& chat) {
    session.startChat(messages, {.sampling = {.temperature = 0}, .maxTokens = replyTokens, .alternatives = 2}, chat);
    Message reply{"assistant", {}};
    for (Step step; !step.stop;) {
        step = session.step();
        if (step.odds && step.odds->likeliest[0].logProbability - step.odds->likeliest[1].logProbability < nearTie)
            fmt::print("    a near tie of \"{}\" and \"{}\"\n", session.spell({&step.odds->likeliest[0].token, 1}),
                       session.spell({&step.odds->likeliest[1].token, 1}));
        reply.content += step.text;
        reply.thinking += step.thinking;
        reply.toolCalls.insert(reply.toolCalls.end(), step.toolCalls.begin(), step.toolCalls.end());
    }
    return reply;
}

void ask(Session& session, const Json& file, const Json& question, ChatOptions chat, Score& score) {
    std::vector<Message> messages{{"system", "Use the tools. Answer in one short sentence."},
                                  {"user", question.at("question")}};
    int written = 0;
    for (int round = 0;; ++round) {
        chat.tools.forbidden = round == roundsWithCalls;
        const Message reply = messages.emplace_back(replyTo(session, messages, chat));
        const ReplyProgress& progress = session.progress();
        const int reread = std::max(written - progress.reusedTokens, 0);
        written = static_cast<int>(progress.prompt.size()) + progress.replyTokens;
        score.laterRounds += round > 0 ? 1 : 0;
        score.roundsThatReread += reread > 0 ? 1 : 0;
        score.rereadTokens += reread;
        score.questionsWithCall += round == 0 && !reply.toolCalls.empty() ? 1 : 0;
        score.calls += static_cast<int>(reply.toolCalls.size()) +
                       (!chat.tools.forbidden && holdsBrokenCall(reply.content) ? 1 : 0);
        fmt::print("    read {}, {} of them again: {}\n", progress.readTokens, reread, reply.content);
        for (const ToolCall& call : reply.toolCalls) {
            const bool isCallValid = isValid(call, file.at("tools"));
            score.validCalls += isCallValid ? 1 : 0;
            messages.push_back({"tool", runSampleTool(call, file.at("codes"))});
            fmt::print("    {} {}{} gives {}\n", isCallValid ? "valid" : "INVALID", call.name, call.arguments,
                       messages.back().content);
        }
        if (reply.toolCalls.empty()) {
            const bool isAnswerRight = isRight(reply.content, question.at("answers"));
            score.rightAnswers += isAnswerRight ? 1 : 0;
            fmt::print("    {}\n", isAnswerRight ? "right" : "WRONG");
            return;
        }
    }
}

} // namespace
} // namespace parlor::bench

int main(int argc, char** argv) try {
    using namespace parlor;
    prepareProcess(argv);
    // Some templates print the date. At this hour it is the same in every zone that the sample tools enter.
    const auto now = std::chrono::sys_days(std::chrono::year(2025) / 9 / 1) + std::chrono::hours(10);
    const auto file = bench::Json::parse(std::ifstream(argc > 2 ? argv[2] : PARLOR_TOOL_QUESTIONS));
    Engine engine(ModelFile(argc > 1 ? argv[1] : ""), {.threads = 1, .quantize = Quantization::Q8_0});
    Session session(engine, {.context = 2048});
    bench::Score scores[2];
    // Both passes start empty and read the same batches, so that rounding cannot set them apart.
    for (const bool isEnforced : {true, false}) {
        session.clear();
        for (const auto& question : file.at("questions")) {
            fmt::print("{} the grammar: {}\n", isEnforced ? "With" : "Without", question.at("question").dump());
            const ToolOptions tools{.definitions = file.at("tools").dump(), .enforced = isEnforced};
            bench::ask(session, file, question, {.now = now, .thinking = false, .tools = tools}, scores[isEnforced]);
            std::fflush(stdout);
        }
    }
    for (const bool isEnforced : {true, false}) {
        const bench::Score& score = scores[isEnforced];
        fmt::print("{} the grammar: {} of {} questions got a call, {} of {} calls were valid, {} answers were right. "
                   "{} of {} later rounds read {} tokens again.\n",
                   isEnforced ? "With" : "Without", score.questionsWithCall, file.at("questions").size(),
                   score.validCalls, score.calls, score.rightAnswers, score.roundsThatReread, score.laterRounds,
                   score.rereadTokens);
    }
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
