#include "app/server/work/call_stream.h"

#include <nlohmann/json.hpp>

namespace parlor::server {
namespace {

bool growsInto(const ToolCall& start, const ToolCall& call) {
    return call.name == start.name && call.arguments.starts_with(start.arguments);
}

} // namespace

CallStream::CallStream(std::span<const Message> conversation) {
    for (const Message& message : conversation)
        for (const ToolCall& call : message.toolCalls)
            ids_.insert(call.id);
}

std::vector<Piece> CallStream::push(std::span<const ToolCall> whole, std::span<const ToolCall> pending) {
    std::vector<Piece> pieces;
    // Gives what the call at that place has beyond what is known of it.
    const auto follow = [&](const ToolCall& call, std::size_t place) {
        if (place < begun_.size() && !growsInto(begun_[place], call)) {
            hasBrokenCall_ = true;
            begun_.resize(place);
        }
        if (place == begun_.size()) {
            pieces.push_back(opening(call));
            begun_.push_back(call);
        } else if (std::string& given = begun_[place].arguments; call.arguments.size() > given.size()) {
            pieces.push_back({Piece::Kind::Arguments, call.arguments.substr(given.size())});
            given += pieces.back().text;
        }
    };
    for (const ToolCall& call : whole) {
        for (; begun_.size() > 1 && !growsInto(begun_.front(), call); begun_.pop_front())
            hasBrokenCall_ = true;
        follow(call, 0);
        begun_.pop_front();
    }
    if (pending.size() < begun_.size()) {
        hasBrokenCall_ = true;
        begun_.resize(pending.size());
    }
    for (std::size_t place = 0; place < pending.size(); ++place) {
        // No dialect can go back to a call once the next has begun.
        if (place > 0 && place == begun_.size() && !nlohmann::json::accept(begun_.back().arguments))
            break;
        follow(pending[place], place);
    }
    return pieces;
}

Piece CallStream::opening(const ToolCall& call) {
    // The model's own id lets the next prompt follow on from its cache, but it may repeat one.
    const bool isNew = !call.id.empty() && ids_.insert(call.id).second;
    return {
        .kind = Piece::Kind::Call, .text = call.arguments, .name = call.name, .id = isNew ? call.id : newId("call_")};
}

} // namespace parlor::server
