#pragma once

#include "engine/text/chat_format.h"

namespace parlor {

/// What some tokens add to a reply. Both texts are whole UTF-8 characters, and may be empty.
struct ReplyDelta {
    std::string thinking;
    std::string answer;
    bool ends = false;                ///< One of the prompt's endTexts came: the reply is over.
    std::string recipient = {};       ///< The tool that a header has just addressed the answer to.
    std::vector<ToolCall> calls = {}; ///< Filled by CallReader.
    /// The token that opens a call has come in the thinking. What follows is given as the answer, and CallReader
    /// decides which it is.
    bool interruptsThinking = false;
    bool closesThinking = false; ///< The thinking's own closing marker has come after that.
};

/// Splits a reply into its thinking and its answer as it is generated. It drops the markers and the white space around
/// the thinking. Where the vocabulary has a token for a marker, the same spelling from other tokens stays text.
class ReplyParser {
public:
    /// The prompt tells whether the template has opened the thinking itself.
    ReplyParser(const Tokenizer& tokenizer, const ChatPrompt& prompt);

    /// Takes each generated token, control tokens too, with the whole characters that it completed.
    ReplyDelta push(Token token, std::string_view text);

    /// Gives what was held back in case it began a marker, and `text`, which the detokenizer may have held likewise.
    ReplyDelta finish(std::string_view text = {});

    bool isThinking() const { return part_ == Part::Thinking; }

    /// Whether neither the prompt nor the reply has yet begun, or skipped, the thinking.
    bool mayBeginThinking() const { return part_ == Part::Header || (part_ == Part::Start && style_ == nullptr); }

    /// The marker that would end the thinking. Empty outside it, and while the model may be spelling a marker itself.
    std::string_view awaitedClose() const;

    /// As much of a function's name as a header has so far. Empty unless the header ends with that.
    std::optional<std::string_view> functionBeingNamed() const;

private:
    enum class Part { Start, Header, Thinking, Interruption, Answer, Ended };
    enum class Action { Open, EndHeader, Close, End };
    struct Style;

    struct Marker {
        std::string text;
        std::optional<Token> token; ///< Empty if it can only be spelt.
        bool isControl;
        Action action;
        const Style* style;
    };

    void addMarker(const Tokenizer& tokenizer, std::string_view text, Action action, const Style* style);
    void readGenerationPrompt(const Tokenizer& tokenizer, std::span<const Token> tokens);
    bool applies(const Marker& marker) const;
    void apply(const Marker& marker);
    void endHeader();
    void scan(bool isComplete);
    void write(std::string_view text);

    std::vector<Marker> markers_;
    std::shared_ptr<const Toolbox> toolbox_;
    std::optional<Token> callToken_;
    Part part_ = Part::Start;
    const Style* style_ = nullptr; ///< Of the latest opening marker.
    std::string unscanned_;        ///< Text that may be the start of a marker.
    std::string held_;             ///< A header, or white space that may turn out to border the thinking.
    bool hasThought_ = false;      ///< The thinking has begun, after any white space.
    ReplyDelta delta_;
};

} // namespace parlor
