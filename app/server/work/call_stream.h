#pragma once

#include "app/server/reply.h"
#include "engine/text/message.h"

#include <deque>
#include <set>
#include <span>

namespace parlor::server {

/// Turns a reply's calls into pieces, and gives each an id of its own.
class CallStream {
public:
    explicit CallStream(std::span<const Message> conversation);

    /// Takes the calls that a step has given whole, and those that are still being written. Returns what is new of
    /// them.
    std::vector<Piece> push(std::span<const ToolCall> whole, std::span<const ToolCall> pending);

    /// Whether a call that has been begun was never finished.
    bool hasBrokenCall() const { return hasBrokenCall_; }

private:
    Piece opening(const ToolCall& call);

    std::set<std::string> ids_;  ///< The conversation's so far.
    std::deque<ToolCall> begun_; ///< The pending ones, as far as they have been given.
    bool hasBrokenCall_ = false;
};

} // namespace parlor::server
