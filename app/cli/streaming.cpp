#include "app/cli/streaming.h"

#include "app/cli/interruption.h"

#include <fmt/core.h>

#include <iostream>

namespace parlor::cli {

FinishedReply finishReply(Session& session, bool print) {
    const Interruption interruption;
    return finishReply(session, print, interruption.token());
}

FinishedReply finishReply(Session& session, bool print, const std::stop_token& stop) {
    FinishedReply reply;
    while (true) {
        const Step step = session.step(stop);
        if (print) {
            const bool thinkingEnds =
                !step.text.empty() && reply.message.content.empty() && !reply.message.thinking.empty();
            std::cerr << step.thinking << (thinkingEnds ? "\n\n" : "");
            std::cout << step.text << (step.stop ? "\n" : "") << std::flush;
        }
        reply.message.content += step.text;
        reply.message.thinking += step.thinking;
        if (step.token)
            reply.tokens.push_back(*step.token);
        if (step.stop) {
            reply.reason = *step.stop;
            return reply;
        }
    }
}

void printSummary(const Session& session, StopReason reason) {
    const ReplyProgress& progress = session.progress();
    std::cerr << fmt::format("[read {} tokens at {:.0f}/s, wrote {} at {:.1f}/s, cache {}/{}{}{}]\n",
                             progress.readTokens, progress.prefillTokensPerSecond, progress.replyTokens,
                             progress.decodeTokensPerSecond, session.usedTokens(), session.capacity(),
                             progress.forgottenTokens > 0 ? ", the oldest text is forgotten" : "",
                             reason == StopReason::Length    ? ", ended by --max-tokens"
                             : reason == StopReason::Stopped ? ", stopped"
                                                             : "");
}

const char* nameOf(StopReason reason) {
    switch (reason) {
    case StopReason::End:
        return "end";
    case StopReason::Length:
        return "length";
    case StopReason::ContextFull:
        return "context_full";
    case StopReason::Stopped:
        break;
    }
    return "stopped";
}

} // namespace parlor::cli
