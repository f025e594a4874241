#pragma once

#include "engine/cache/cache_file.h"
#include "engine/session/reply.h"

namespace parlor {

/// What a session keeps from one reply to the next.
class Session::State final : public Tenant {
public:
    State(Engine::State& owner, const SessionOptions& options);
    ~State() override { engine.tenants.remove(this); }
    State(const State&) = delete;
    State& operator=(const State&) = delete;

    void moveOut() override;
    void moveIn(const std::string& notice) override;

    Engine::State& engine;
    Sequence sequence;
    Cache& cache = sequence.cache;
    Transcript& transcript = sequence.transcript;
    std::optional<int> sinks;
    Sampler sampler;
    ReplyProgress progress;
    std::unique_ptr<Reply> reply;
    /// Those of the last prompt that a sequel keeps: all but a chat's generation prompt, or a text's last token.
    std::size_t lastingTokens = 0;

    bool hasSequel(std::size_t promptTokens, std::size_t reusedTokens) const {
        return lastingTokens > 0 && reusedTokens >= lastingTokens && promptTokens > progress.prompt.size();
    }

    /// Reads all that is unread, and hands the logits of the last `wantedRows` tokens to the sink.
    void readAll(std::size_t wantedRows, const LogitsSink& sink);
    void readBatch(std::size_t wantedRows, std::size_t batch, const LogitsSink& sink);

    // starting.cpp
    void checkVocabulary(std::span<const Token> tokens) const;
    void check(std::span<const Token> prompt, const ReplyOptions& options) const;
    /// `tiles` gets those of its pictures.
    IllustratedPrompt promptFor(std::span<const Message> messages, const ChatOptions& chat,
                                std::vector<WantedTile>& tiles) const;
    /// Of a chat, without the reply that it may continue.
    IllustratedPrompt promptBeforeReply(std::span<const Message> messages, const ChatOptions& chat,
                                        std::vector<WantedTile>& tiles) const;
    /// How many of a prompt's first tokens need not be read again for the odds of those that follow them.
    std::size_t scoredTokens(std::span<const Token> prompt, const ReplyOptions& options) const;
    /// Gives the terms a constraint or a guard, if the reply needs one. `written` is what the reply has already.
    void constrain(ReplyTerms& terms, const ChatPrompt& prompt, const std::string& jsonSchema,
                   std::span<const Token> written);
    std::size_t sinksFor(std::size_t systemTokens) const;
    void pin(std::size_t systemTokens);
    /// Makes the transcript a chat's prompt, and starts the progress anew.
    ReplyTerms openChat(std::span<const Message> messages, const ReplyOptions& options, const ChatOptions& chat);
    void resetProgress();
    std::vector<std::unique_ptr<DraftSource>> makeDraftSources() const;
    void begin(ReplyTerms terms);

    // saving.cpp
    std::optional<CacheFile> file;
    std::optional<std::uint64_t> revisionBeingSaved;
    std::string cacheKey() const;
    /// A GPU's cache goes through copies in the computer's own memory.
    bool hasRoomToLend(std::uint64_t bytes) const {
        return !engine.gpu || MemoryNeed{.cache = bytes}.fitsIn(freeMemory());
    }
};

} // namespace parlor
