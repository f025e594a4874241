#pragma once

#include "engine/text/message.h"
#include "engine/text/tokenizer.h"

namespace parlor {

struct Toolbox;

struct ParsedBlock {
    std::vector<ToolCall> calls;
    std::size_t size = 0; ///< Of the text that they took.
};

/// Reads the block of calls that starts a text whose tokens are marked, if it is a whole one. It forgives what the
/// families' own parsers do: white space, Python's literals, a list or JSON in place of one named call, and a closing
/// tag that is left out before the next tag. With `isWhole`, the text's end may take the place of the block's.
std::optional<ParsedBlock> parseBlock(std::string_view text, const Toolbox& toolbox, const Tokenizer& tokenizer,
                                      bool isWhole);

} // namespace parlor
