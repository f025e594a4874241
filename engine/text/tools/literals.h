#pragma once

#include "engine/text/tools/syntax.h"

#include <nlohmann/json_fwd.hpp>

namespace parlor {

/// Thrown for a text that is not what a reader expects.
struct Malformed {};

/// Thrown where what a growing text holds depends on how it goes on.
struct Unfinished {};

/// Reads a text whose tokens are marked: pieces of syntax, and values as JSON, Python or Gemma write them.
class LiteralReader {
public:
    using Json = nlohmann::ordered_json;

    /// What the text's end means.
    enum class End {
        Cut,
        Whole,   ///< The model has ended its reply, so a block ends too.
        Growing, ///< More will come, so whatever looks at the end throws Unfinished.
    };

    /// How a string that has been opened goes on.
    struct Quote {
        enum class Escapes { None, Json, Python };
        std::string close;
        Escapes escapes;
    };

    struct StringPart {
        std::string text;
        bool isLast = false;
    };

    LiteralReader(std::string_view text, const ToolSyntax& syntax, const Tokenizer& tokenizer, End end = End::Cut)
        : rest(text), syntax_(syntax), tokenizer_(tokenizer), end_(end) {}

    const ToolSyntax& syntax() const { return syntax_; }
    /// A reader of another text in the same syntax.
    LiteralReader over(std::string_view text, End end = End::Cut) const { return {text, syntax_, tokenizer_, end}; }

    /// White space counts in neither the piece nor the text.
    bool accept(std::string_view piece);
    /// False for a tag that the syntax lacks.
    bool acceptTag(std::string_view tag) { return !tag.empty() && accept(tag); }
    void expect(std::string_view piece);
    bool isAt(std::string_view piece) const { return LiteralReader(*this).accept(piece); }
    bool isAtEnd() const;
    bool isAtBlockEnd() const;

    /// In these three, white space counts.
    bool startsWith(std::string_view bytes) const;
    std::string_view take(std::size_t size);
    /// The text before the first of some bytes, if that comes within `longest`.
    std::string_view peekUntil(std::string_view ends, std::size_t longest = std::string_view::npos) const;

    /// The text up to a piece, which is passed over too.
    std::string until(std::string_view piece);
    std::string word();
    /// The name of an object's member.
    std::string key();

    /// Empty if no string starts here.
    std::optional<Quote> openString();
    /// The rest of a string, or of a growing one as much as is certain.
    StringPart stringPart(const Quote& quote);

    /// An integer of more than 64 bits is kept as its digits, in a binary value.
    Json value(int depth = 0);
    /// Reads the members and the end of an object whose opening has been read.
    Json members(std::string_view assignment, std::string_view end, int depth = 0);
    /// Reads what must follow a member or an item. Returns whether that was a comma, and not the `end`.
    bool comma(std::string_view end);

    std::string_view rest;

private:
    void skipSpace();
    void reachEnd() const;
    Json items(std::string_view end, int depth);
    std::optional<std::string> string();
    StringPart unescapedPart(std::string_view close);
    /// A string's next byte or escape, spelt as JSON.
    std::string jsonSpelling(bool isPython);
    std::string pythonEscape();
    /// Reads text without quotes, as Gemma writes it. It may hold spaces.
    std::string bareText(std::string_view ends);

    const ToolSyntax& syntax_;
    const Tokenizer& tokenizer_;
    End end_;
};

/// Keeps an earlier member of the same name, since that may have been given out before this one was written.
void addMember(nlohmann::ordered_json& object, const std::string& key, nlohmann::ordered_json value);

/// What a LiteralReader has read, as JSON.
std::string toJsonText(const nlohmann::ordered_json& value);
/// Some of a string, as it stands between JSON's quotes.
std::string withJsonEscapes(std::string_view text);

} // namespace parlor
