#include "app/cli/streaming.h"

#include <fmt/core.h>

#include <iostream>

namespace parlor::cli {
namespace {

std::string describeEnd(StopReason reason, const ReplyOptions& options) {
    if (reason == StopReason::Length)
        return options.maxTokens ? ", ended by --max-tokens"
                                 : ", ended at the default limit, which --max-tokens raises";
    if (reason == StopReason::Loop)
        return ", ended because it was repeating itself, which --max-tokens allows";
    return reason == StopReason::Stopped ? ", stopped" : "";
}

} // namespace

void FinishedReply::add(const Step& step, bool print) {
    message.toolCalls.insert(message.toolCalls.end(), step.toolCalls.begin(), step.toolCalls.end());
    if (print) {
        const bool thinkingEnds = !step.text.empty() && message.content.empty() && !message.thinking.empty();
        std::cerr << step.thinking << (thinkingEnds ? "\n\n" : "");
        const bool onlyCalls = !message.toolCalls.empty() && message.content.empty() && step.text.empty();
        std::cout << step.text << (step.stop && !onlyCalls ? "\n" : "") << std::flush;
    }
    message.content += step.text;
    message.thinking += step.thinking;
    if (step.token)
        tokens.push_back(*step.token);
    reason = step.stop.value_or(reason);
}

FinishedReply finishReply(Session& session, bool print, const std::stop_token& stop) {
    FinishedReply reply;
    for (Step step; !step.stop;)
        reply.add(step = session.step(stop), print);
    return reply;
}

void printSummary(const Session& session, StopReason reason, const ReplyOptions& options) {
    const ReplyProgress& progress = session.progress();
    std::cerr << fmt::format("[read {} tokens at {:.0f}/s, wrote {} at {:.1f}/s, cache {}/{}{}{}]\n",
                             progress.readTokens, progress.prefillTokensPerSecond, progress.replyTokens,
                             progress.decodeTokensPerSecond, session.usedTokens(), session.capacity(),
                             progress.forgottenTokens > 0 ? ", the oldest text is forgotten" : "",
                             describeEnd(reason, options));
}

const char* nameOf(StopReason reason) {
    switch (reason) {
    case StopReason::End:
        return "end";
    case StopReason::Length:
        return "length";
    case StopReason::ContextFull:
        return "context_full";
    case StopReason::Loop:
        return "loop";
    case StopReason::Stopped:
        break;
    }
    return "stopped";
}

} // namespace parlor::cli
