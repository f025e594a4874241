#pragma once

#include "engine/text/tools/syntax.h"

#include <nlohmann/json_fwd.hpp>

namespace parlor {

/// Thrown for a text that is not what a reader expects.
struct Malformed {};

/// Reads a text whose tokens are marked: pieces of syntax, and values as JSON, Python or Gemma write them.
class LiteralReader {
public:
    using Json = nlohmann::ordered_json;

    LiteralReader(std::string_view text, const ToolSyntax& syntax, const Tokenizer& tokenizer)
        : rest(text), syntax_(syntax), tokenizer_(tokenizer) {}

    /// White space counts in neither the piece nor the text.
    bool accept(std::string_view piece);
    void expect(std::string_view piece);
    bool isAt(std::string_view piece) const { return LiteralReader(*this).accept(piece); }
    bool isAtEnd() const;

    /// The text up to a piece, which is passed over too.
    std::string until(std::string_view piece);
    std::string word();

    /// An integer of more than 64 bits is kept as its digits, in a binary value.
    Json value(int depth = 0);
    /// Reads the members and the end of an object whose opening has been read.
    Json members(std::string_view assignment, std::string_view end, int depth = 0);

    std::string_view rest;

private:
    void skipSpace();
    std::string_view take(std::size_t size);
    Json items(std::string_view end, int depth);
    std::optional<std::string> string();
    std::string pythonEscape();
    /// Reads text without quotes, as Gemma writes it. It may hold spaces.
    std::string bareText(std::string_view ends);

    const ToolSyntax& syntax_;
    const Tokenizer& tokenizer_;
};

/// What a LiteralReader has read, as JSON.
std::string toJsonText(const nlohmann::ordered_json& value);

} // namespace parlor
