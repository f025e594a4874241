#pragma once

#include "engine/text/message.h"
#include "engine/text/tokenizer.h"

namespace parlor {

class LiteralReader;
struct Toolbox;
struct ToolSyntax;

struct ParsedBlock {
    std::vector<ToolCall> calls;
    std::size_t size = 0; ///< Of the text that they took.
};

/// Reads the block of calls that starts a text whose tokens are marked, if it is a whole one. It forgives what the
/// families' own parsers do: white space, Python's literals, and a list or JSON in place of one named call. With
/// `isWhole`, the text's end may take the place of the block's, and a block that can be read in no other way may leave
/// its values unclosed. One with no opening tag must be followed by a closing tag, another call or nothing.
std::optional<ParsedBlock> parseBlock(std::string_view text, const Toolbox& toolbox, const Tokenizer& tokenizer,
                                      bool isWhole);

/// Reads a call that is not one JSON object, up to its arguments.
ToolCall readCallHead(LiteralReader& text);

/// Reads what follows such a call's arguments, unless they are Python's.
void readCallTail(LiteralReader& text);

/// Whether another call follows within the block. `isBare` is for a block with no opening tag.
bool acceptNextCall(LiteralReader& text, bool isList, bool isBare);

/// Empty unless the family's template can take the id that the model wrote.
std::string usableId(const std::string& id, const ToolSyntax& syntax);

} // namespace parlor
