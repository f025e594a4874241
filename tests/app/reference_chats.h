#pragma once

#include "tests/app/sighted_models.h"
#include "tests/engine/models/reference_run.h"

#include <nlohmann/json.hpp>

#include <cstring>

/// Chats with pictures, and the logits that transformers gives for them.
namespace parlor::test {

using Chat = std::vector<Message>;

/// Of the parts, those that end in .png are pictures.
inline Message messageOf(const std::string& role, const std::vector<std::string>& parts) {
    Message message{role, {}};
    for (const std::string& part : parts)
        if (part.ends_with(".png"))
            message.pictures.emplace_back(samplePictureFile(part).forModel(Detail::Standard)).place =
                message.content.size();
        else
            message.content += part;
    return message;
}

struct ReferenceChat {
    Chat messages;
    std::vector<Token> tokens;
    std::vector<std::size_t> positions;
    std::vector<Row> logits;
};

inline std::vector<ReferenceChat> referenceChats(const std::string& model) {
    std::vector<ReferenceChat> chats;
    for (const auto& run : nlohmann::json::parse(readFile(sightedModel(model) / "chats.json"))) {
        ReferenceChat& chat = chats.emplace_back(ReferenceChat{{}, run["tokens"], run["positions"], {}});
        for (const std::vector<std::string> message : run["messages"])
            chat.messages.push_back(messageOf(message.front(), {message.begin() + 1, message.end()}));
        const std::string bytes = readFile(sightedModel(model) / (run["name"].get<std::string>() + ".f32"));
        const std::size_t rowBytes = bytes.size() / chat.positions.size();
        for (std::size_t at = 0; at < bytes.size(); at += rowBytes)
            std::memcpy(chat.logits.emplace_back(rowBytes / sizeof(float)).data(), &bytes[at], rowBytes);
    }
    return chats;
}

inline std::vector<Row> rowsOf(Session& session, const Chat& messages, const ChatOptions& options = {}) {
    std::vector<Row> rows;
    session.evaluateChat(messages, options, Session::Logits::All,
                         [&](std::span<const float> row) { rows.emplace_back(row.begin(), row.end()); });
    return rows;
}

inline std::vector<Row> rowsOf(Session& session, const ReferenceChat& chat, const ChatOptions& options = {}) {
    const std::vector<Row> all = rowsOf(session, chat.messages, options);
    std::vector<Row> some;
    some.reserve(chat.positions.size());
    for (const std::size_t position : chat.positions)
        some.push_back(all.at(position));
    return some;
}

} // namespace parlor::test
