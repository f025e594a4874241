#include "engine/cluster/messages.h"

#include "engine/base/fail.h"

#include <nlohmann/json.hpp>

#include <cstring>

namespace parlor {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Interval, begin, end)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CacheOptions, capacity, batch, type, longestWhole)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CacheEdit, kind, range, snapshot, ring)

namespace cluster {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Share, ranksOnHost, layers, fileBytes, fits, holdsOutput)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Load, model, compute, quantize, threads, shares)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Loading, rank, fraction, isDone)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ReadSegment, sequence, cache, edits, tokens, position, logitRows, isDraft, isLong)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Read, segments, threads, serial)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Project, serial)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Done, serial)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Close, sequence)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Failure, rank, reason)

namespace {

/// Then come the fields as MessagePack, and then any numbers as they lie in memory.
struct Header {
    std::uint32_t kind;
    std::uint32_t fieldBytes;
};

template <std::size_t Kind = 0>
Message blankMessage(std::size_t kind) {
    if constexpr (Kind < std::variant_size_v<Message>)
        return kind == Kind ? Message(std::in_place_index<Kind>) : blankMessage<Kind + 1>(kind);
    else
        fail("A message is of the unknown kind {}.", kind);
}

} // namespace

bool isAnswer(const Message& message) {
    return std::holds_alternative<Loading>(message) || std::holds_alternative<Done>(message) ||
           std::holds_alternative<Failure>(message);
}

std::string encode(const Message& message) {
    std::string bytes(sizeof(Header), '\0');
    Header header{static_cast<std::uint32_t>(message.index()), 0};
    const auto write = [&]<typename Kind>(const Kind& contents) {
        if constexpr (!std::is_empty_v<Kind>)
            nlohmann::json::to_msgpack(contents, bytes);
        header.fieldBytes = static_cast<std::uint32_t>(bytes.size() - sizeof header);
        if constexpr (requires { contents.numbers; })
            bytes.append(reinterpret_cast<const char*>(contents.numbers.data()),
                         contents.numbers.size() * sizeof(float));
    };
    std::visit(write, message);
    std::memcpy(bytes.data(), &header, sizeof header);
    return bytes;
}

Message decode(std::string_view bytes) {
    Header header{};
    bytes.copy(reinterpret_cast<char*>(&header), sizeof header);
    const std::string_view numbers = bytes.substr(sizeof header + header.fieldBytes);
    Message message = blankMessage(header.kind);
    const auto read = [&]<typename Kind>(Kind& contents) {
        if constexpr (!std::is_empty_v<Kind>)
            nlohmann::json::from_msgpack(bytes.substr(sizeof header, header.fieldBytes)).get_to(contents);
        if constexpr (requires { contents.numbers; }) {
            contents.numbers.resize(numbers.size() / sizeof(float));
            numbers.copy(reinterpret_cast<char*>(contents.numbers.data()), contents.numbers.size() * sizeof(float));
        }
    };
    std::visit(read, message);
    return message;
}

} // namespace cluster
} // namespace parlor
