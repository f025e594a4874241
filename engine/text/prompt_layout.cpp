#include "engine/text/prompt_layout.h"

#include "engine/text/turns.h"

#include <algorithm>
#include <set>

namespace parlor {
namespace {

using jinja::Text;
constexpr auto npos = std::string_view::npos;

std::vector<Token> tokenize(const Text& text, const Tokenizer& tokenizer) {
    MarkedText runs;
    text.forEachRun([&](std::string_view bytes, jinja::Origin origin) {
        runs.push_back({std::string(bytes), origin != jinja::fromTemplate});
    });
    return tokenizer.encode(runs);
}

/// Where each token ends in the text. A tokenizer may add a space, swallow some or normalise a character, so this is
/// exact at every control token and marker, and otherwise as close as the tokens' bytes allow.
std::vector<std::size_t> findTokenEnds(const Text& text, std::span<const Token> tokens, const Tokenizer& tokenizer) {
    const std::string_view bytes = text.view();
    std::vector<std::size_t> ends;
    std::set<Token> unspelt; // Such as the token for an unknown character, which would cost a whole search each time.
    std::size_t anchor = 0;
    std::size_t at = 0;
    for (const Token token : tokens) {
        if (tokenizer.isControl(token) || tokenizer.isMarker(token)) {
            const std::string_view spelling = tokenizer.spelling(token);
            std::size_t found = unspelt.contains(token) ? npos : bytes.find(spelling, anchor);
            while (found != npos && text.isMarked(found, found + spelling.size()))
                found = bytes.find(spelling, found + 1);
            if (found != npos) {
                for (auto end = ends.rbegin(); end != ends.rend() && *end > found; ++end)
                    *end = found;
                at = anchor = found + spelling.size();
            } else {
                unspelt.insert(token);
            }
        } else {
            const std::string_view piece = tokenizer.bytes(token);
            const bool hasAddedSpace = at == anchor && piece.starts_with(' ') && !bytes.substr(at).starts_with(piece);
            at = std::min(at + piece.size() - (hasAddedSpace ? 1 : 0), bytes.size());
        }
        ends.push_back(at);
    }
    return ends;
}

class Layout {
public:
    Layout(const Text& text, std::span<const Token> tokens, const Tokenizer& tokenizer,
           std::span<const Text::Mark> pictures)
        : text_(text), tokens_(tokens), tokenizer_(tokenizer), ends_(findTokenEnds(text, tokens, tokenizer)) {
        std::ranges::merge(text.marks(), pictures, std::back_inserter(marks_), {}, &Text::Mark::begin,
                           &Text::Mark::begin);
    }

    std::size_t generationStart(std::string_view history) const {
        const std::size_t shared = std::ranges::mismatch(text_.view(), history).in1 - text_.view().begin();
        std::size_t afterMessages = 0;
        for (const Text::Mark& mark : marks_)
            afterMessages = mark.origin >= 0 ? tokenAt(mark.end - 1) + 1 : afterMessages;
        // Some templates, such as Llama 2's, end every conversation ready for the reply.
        const bool isAlwaysReady = shared == text_.size() && afterMessages > 0;
        return std::min(std::max(isAlwaysReady ? 0 : tokenAt(shared), afterMessages), tokens_.size());
    }

    void findMessages(std::span<const Message> messages, ChatPrompt& prompt) const {
        prompt.messageStarts.assign(messages.size(), prompt.generationStart);
        std::size_t previousEnd = 0;
        std::size_t conversationStart = npos;
        bool hasSystemPrompt = false;
        bool isSystemPromptLate = false;
        for (const Text::Mark& mark : marks_) {
            if (mark.origin < 0) {
                // Tools that are described within the first turn are no part of its message.
                previousEnd = conversationStart == npos ? tokenAt(mark.end - 1) + 1 : previousEnd;
                continue;
            }
            const std::size_t first = tokenAt(mark.begin);
            const std::size_t start =
                turnStart(previousEnd, first).value_or(previousEnd == 0 ? openingAfterUnclosedTurn(first) : first);
            prompt.messageStarts[mark.origin] = std::min(prompt.messageStarts[mark.origin], start);
            previousEnd = tokenAt(mark.end - 1) + 1;

            if (isSystemRole(messages[mark.origin].role))
                (conversationStart == npos ? hasSystemPrompt : isSystemPromptLate) = true;
            else
                conversationStart = std::min(conversationStart, start);
        }
        for (std::size_t index = messages.size() - 1; index > 0; --index)
            prompt.messageStarts[index - 1] = std::min(prompt.messageStarts[index - 1], prompt.messageStarts[index]);
        if (hasSystemPrompt || (!isSystemPromptLate && conversationStart != npos))
            prompt.systemTokens = std::min(conversationStart, prompt.generationStart);
    }

private:
    std::size_t tokenAt(std::size_t offset) const { return std::ranges::upper_bound(ends_, offset) - ends_.begin(); }

    /// gpt-oss closes its turns with a token that does not end a reply.
    bool endsTurn(Token token) const { return tokenizer_.endsReply(token) || tokenizer_.spelling(token) == "<|end|>"; }

    /// Just after the last end of a turn in a range of tokens, and after its line break. A first token is BOS.
    std::optional<std::size_t> turnStart(std::size_t begin, std::size_t end) const {
        for (std::size_t after = end; after > std::max<std::size_t>(begin, 1); --after) {
            if (!endsTurn(tokens_[after - 1]))
                continue;
            while (after < end && (tokenizer_.bytes(tokens_[after]) == "\n" || tokenizer_.bytes(tokens_[after]) == " "))
                ++after;
            return after;
        }
        return std::nullopt;
    }

    /// SmolLM3 never closes its own system turn, so the next begins where the same control token opens it. 0 otherwise.
    std::size_t openingAfterUnclosedTurn(std::size_t end) const {
        for (std::size_t index = std::min(end, tokens_.size()); index-- > 1;)
            if (tokenizer_.isControl(tokens_[index]))
                return tokens_[index] == tokens_.front() ? index : 0;
        return 0;
    }

    const Text& text_;
    std::span<const Token> tokens_;
    const Tokenizer& tokenizer_;
    std::vector<std::size_t> ends_;
    std::vector<Text::Mark> marks_; ///< With the pictures, which are their messages' too.
};

} // namespace

ChatPrompt layOutPrompt(const Text& text, std::string_view history, std::span<const Message> messages,
                        const Tokenizer& tokenizer, std::span<const Text::Mark> pictures) {
    ChatPrompt prompt;
    prompt.tokens = tokenize(text, tokenizer);
    const Layout layout(text, prompt.tokens, tokenizer, pictures);
    prompt.generationStart = layout.generationStart(history);
    layout.findMessages(messages, prompt);
    return prompt;
}

} // namespace parlor
