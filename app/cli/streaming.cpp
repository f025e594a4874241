#include "app/cli/streaming.h"

#include <fmt/core.h>

#include <atomic>
#include <csignal>
#include <iostream>
#include <thread>

namespace parlor::cli {
namespace {

std::atomic<bool> interrupted = false;

/// Catches the first Ctrl+C while it lives. A second one ends the program as usual.
class Interruption {
public:
    Interruption() {
        interrupted = false;
        previous_ = std::signal(SIGINT, [](int signal) {
            interrupted = true;
            std::signal(signal, SIG_DFL);
        });
        // A signal's handler may not request a stop itself, and a batch can take seconds.
        watcher_ = std::jthread([this](const std::stop_token& finished) {
            while (!finished.stop_requested() && !interrupted)
                std::this_thread::sleep_for(std::chrono::milliseconds(10));
            source_.request_stop();
        });
    }
    ~Interruption() { std::signal(SIGINT, previous_); }
    Interruption(const Interruption&) = delete;
    Interruption& operator=(const Interruption&) = delete;

    std::stop_token token() const { return source_.get_token(); }

private:
    void (*previous_)(int);
    std::stop_source source_;
    std::jthread watcher_;
};

} // namespace

FinishedReply finishReply(Session& session, bool print) {
    Interruption interruption;
    FinishedReply reply;
    while (true) {
        const Step step = session.step(interruption.token());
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
