#pragma once

#include "engine/session/session.h"

namespace parlor::cli {

struct FinishedReply {
    Message message{"assistant", ""};
    std::vector<Token> tokens;
    StopReason reason = StopReason::End;

    /// With `print`, the step's answer goes to standard output and its thinking to standard error.
    void add(const Step& step, bool print);
};

/// Runs the reply that the session has started.
FinishedReply finishReply(Session& session, bool print, const std::stop_token& stop);

/// One line on standard error: the counts, the speeds and, unless the model ended the reply, why it ended.
void printSummary(const Session& session, StopReason reason, const ReplyOptions& options);

const char* nameOf(StopReason reason);

} // namespace parlor::cli
