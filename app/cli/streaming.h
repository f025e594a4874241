#pragma once

#include "engine/session/session.h"

namespace parlor::cli {

struct FinishedReply {
    Message message{"assistant", ""};
    std::vector<Token> tokens;
    StopReason reason = StopReason::End;
};

/// Runs the reply that the session has started. With `print`, the answer streams to standard output and the thinking to
/// standard error. Ctrl+C stops the reply and not the program.
FinishedReply finishReply(Session& session, bool print);
/// For a caller that catches Ctrl+C itself.
FinishedReply finishReply(Session& session, bool print, const std::stop_token& stop);

/// One line on standard error: the counts, the speeds and, unless the model ended the reply, why it ended.
void printSummary(const Session& session, StopReason reason);

const char* nameOf(StopReason reason);

} // namespace parlor::cli
