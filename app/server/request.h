#pragma once

#include "engine/session/session.h"

namespace parlor::server {

enum class Endpoint { Chat, Completions };

/// What a client asks for, checked as far as it can be without the model.
struct Request {
    Endpoint endpoint = Endpoint::Chat;
    std::string model;
    bool stream = false;
    bool streamsUsage = false;
    bool showsThinking = true;
    bool spellsControlTokens = false;     ///< Only in a completion, as a chat's are read as its thinking and calls.
    std::size_t longestPrompt = SIZE_MAX; ///< In tokens. The client would have a longer one cut.

    std::vector<Message> messages;
    ChatOptions chat;

    std::string prompt;
    std::vector<Token> promptTokens; ///< In place of `prompt`.
    std::optional<std::string> suffix;

    /// Its sampling is only what the client gave. See samplingOver().
    ReplyOptions reply;
    std::vector<float Sampling::*> givenReals;
    std::vector<int Sampling::*> givenCounts;
    std::vector<std::string> stops;

    /// The values that the client gave, and the usual ones for the rest.
    Sampling samplingOver(Sampling usual) const;
    /// OpenAI's two penalties count the whole reply and none of the prompt, unless the client gives them a window.
    bool penalizesReplyAlone() const;
};

} // namespace parlor::server
