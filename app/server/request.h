#pragma once

#include "engine/session/embedder.h"
#include "engine/session/session.h"

namespace parlor::server {

enum class Job {
    Chat,
    Completion,
    Counting, ///< Of a chat's prompt.
    Embedding,
    Ranking,
};

/// A text to be continued.
struct Prompt {
    std::string text;
    std::vector<Token> tokens = {}; ///< In place of it.
};

/// What a client asks for, in whichever dialect, checked as far as it can be without the model.
struct Request {
    Job job = Job::Chat;
    std::string model = {};
    bool stream = false;
    bool streamsCalls = false; ///< As they are written, and not each when it is whole.
    bool showsThinking = true;
    int copies = 1;                       ///< Of the reply to each prompt.
    std::size_t longestPrompt = SIZE_MAX; ///< In tokens. The client would have a longer one cut.

    std::vector<Message> messages = {};
    ChatOptions chat = {};

    std::vector<Prompt> prompts = {};
    std::optional<std::string> suffix = {};
    std::vector<NamedText> otherFiles = {}; ///< With a suffix.
    bool echoes = false;
    bool spellsControlTokens = false; ///< Only in a completion, as a chat's are read as its thinking and calls.

    /// Its sampling is only what the client gave. See samplingOver().
    ReplyOptions reply = {.wrap = false};
    std::vector<float Sampling::*> givenReals = {};
    std::vector<int Sampling::*> givenCounts = {};
    std::vector<std::string> stops = {};
    std::size_t leastIndent = 0; ///< A line with less ends the reply.
    /// Once the reply has been under way for this long, it ends with its line.
    std::optional<std::chrono::milliseconds> timeToWrite = {};

    std::vector<std::string> texts = {}; ///< To embed, or to rank by the query.
    std::string query = {};
    Embedder::Purpose purpose = Embedder::Purpose::Plain;
    bool mayCutTexts = true;

    bool isForEmbedder() const { return job == Job::Embedding || job == Job::Ranking; }
    /// How many replies it gets. A prompt's copies follow one another.
    std::size_t choices() const { return std::max<std::size_t>(prompts.size(), 1) * copies; }
    const Prompt& promptOf(std::size_t choice) const { return prompts.at(choice / copies); }

    /// The values that the client gave, and the usual ones for the rest.
    Sampling samplingOver(Sampling usual) const;
    /// OpenAI's two penalties count the whole reply and none of the prompt, unless the client gives them a window.
    bool penalizesReplyAlone() const;
};

} // namespace parlor::server
