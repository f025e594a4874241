#pragma once

#include "engine/text/tokenizer.h"
#include "tests/engine/models/model_copy.h"
#include "tests/engine/models/reference_run.h"

namespace parlor::test {

struct FinishedReply {
    std::vector<Token> tokens;
    std::string text;
    StopReason stop = StopReason::End;
};

FinishedReply finishReply(Session& session, const std::stop_token& stop = {});

void saveWhole(Session& session, const std::filesystem::path& file, std::uint64_t mostBytes = UINT64_MAX);

/// A chat with a tiny checkpoint in exact mode, which can compare its cache with a cold read of the same tokens.
class Conversation {
public:
    /// `prepare` edits the checkpoint before it is loaded.
    Conversation(const std::string& model, int context, int batch,
                 const std::function<void(const ModelCopy&)>& prepare = nullptr);

    void start();
    /// Starts and finishes a reply, which is not added to the messages.
    FinishedReply reply();
    /// Adds a question and its reply to the messages.
    FinishedReply ask(const std::string& question);

    const ReplyProgress& progress() const { return session.progress(); }
    int promptTokens() const { return static_cast<int>(progress().prompt.size()); }
    std::string spell(std::span<const Token> tokens) const;

    /// The prompt that a new session with room for all the messages makes of them.
    std::vector<Token> wholePrompt();

    /// Appends a few tokens to the cache, and returns how far their logits are from those of a new session that has
    /// read the same prompt. Whether that is the right prompt is for wholePrompt() to show.
    double errorAgainstColdRead(const FinishedReply& latest);

    ModelCopy copy;
    Engine engine;
    Tokenizer tokenizer;
    Session session;
    std::vector<Message> messages;
    ReplyOptions options{.sampling = {.temperature = 0}, .maxTokens = 12, .ignoreEnd = true, .wrap = true};
    ChatOptions chat;
};

/// The columns `model` and `context`, with rows for each kind of cache, with room and wrapped.
void addEachKindOfCache();

/// Leaves an untied model only words to say, so that its replies survive being text and never end.
void allowOnlyWords(const ModelCopy& copy);

/// The prompt that the template of `llama` makes of some messages.
std::string chatMl(const std::vector<Message>& messages);

/// Text that takes exactly one token for each character, and differs with the seed.
std::string digits(std::size_t count, unsigned seed = 0);

} // namespace parlor::test
