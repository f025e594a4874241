#pragma once

#include "engine/cache/cache.h"
#include "engine/session/picture_spans.h"
#include "engine/text/chat_format.h"

namespace parlor {

/// A chat's prompt, and the tiles that some of its tokens stand for.
struct IllustratedPrompt : ChatPrompt {
    std::vector<PictureSpan> pictures = {};
    Token placeholder = 0;
};

/// The tokens that a cache has read, followed by those that it has yet to read. It finds how much of a new prompt the
/// cache already holds, and winds the cache back to there.
class Transcript {
public:
    /// What a chat's prompt would turn the transcript into.
    struct Plan {
        std::vector<Token> tokens;
        Interval omitted; ///< Of the prompt's tokens.
        std::size_t unread;
        std::vector<PictureSpan> pictures;
    };

    /// With more than `longestShort` tokens it is a long one, for which the model reads every token otherwise.
    Transcript(Cache& cache, std::size_t longestShort) : cache_(cache), longestShort_(longestShort) {}

    const std::vector<Token>& tokens() const { return tokens_; }
    std::span<const PictureSpan> pictures() const { return pictures_; }
    std::span<const Token> unread() const { return std::span(tokens_).subspan(cache_.length()); }

    void append(std::span<const Token> tokens) { tokens_.insert(tokens_.end(), tokens.begin(), tokens.end()); }
    void dropUnread();
    void clear();
    /// Empties the cache. Its tokens stay, to be read again, and dropUnread() keeps them.
    void loseCache();

    /// Whether the cache's tokens were read as part of a long sequence.
    bool isLong() const { return isLong_; }
    /// How many tokens can be appended before everything must be read again.
    std::size_t roomBeforeRereading() const;
    /// Empties the cache if the tokens have become a long sequence, or a short one, since it was filled.
    void rereadIfNeeded();

    /// Makes the transcript these very tokens. At least the last is left unread, for its logits.
    void become(std::vector<Token> tokens, std::vector<PictureSpan> pictures = {});

    /// How many of these tokens become() would find read.
    std::size_t reusable(std::span<const Token> tokens) const { return reusable(tokens_, tokens, {}); }

    /// Like become(), with two liberties that save reading. A reply keeps the tokens that the model chose, where the
    /// tokenizer would have split the same text otherwise. And where more than a whole cache would have to be read, the
    /// oldest text after the sinks is left out. The last `exactTokens` stay as they are.
    void becomeChat(const IllustratedPrompt& prompt, const Tokenizer& tokenizer, std::size_t exactTokens);
    /// What becomeChat() would do, once the cache had been given these sinks.
    Plan planChat(const IllustratedPrompt& prompt, const Tokenizer& tokenizer, std::size_t exactTokens,
                  std::size_t sinks) const;

    /// How many of the latest tokens the model still sees, besides the sinks; empty while it sees them all.
    std::optional<std::size_t> remembered() const;

    /// How many tokens it no longer sees, or never read.
    std::size_t forgotten() const;

    /// For saving, after the cache. Only what has been read is kept.
    void describe(Outline& outline) const;
    void adopt(Outline& outline, std::size_t vocabulary);

private:
    std::size_t reusable(std::span<const Token> held, std::span<const Token> tokens,
                         std::span<const PictureSpan> pictures) const;
    void replace(std::vector<Token> tokens, std::vector<PictureSpan> pictures);

    Cache& cache_;
    std::size_t longestShort_;
    bool isLong_ = false;
    std::size_t lostTokens_ = 0;
    std::vector<Token> tokens_;
    std::vector<PictureSpan> pictures_;
    std::vector<Token> omitted_; ///< Left out of the chat, right after the sinks.
};

} // namespace parlor
