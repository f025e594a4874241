#pragma once

#include "engine/text/message.h"
#include "engine/text/tokenizer.h"

namespace parlor {

struct Toolbox;

struct ParsedBlock {
    std::vector<ToolCall> calls;
    std::size_t size = 0; ///< Of the text that they took.
};

/// Reads the block of calls that starts a text whose tokens are marked, if it is a whole one. It forgives white space,
/// Python's literals in place of JSON's and, with `mayLackClose`, a text that ends in place of the closing tag.
std::optional<ParsedBlock> parseBlock(std::string_view text, const Toolbox& toolbox, const Tokenizer& tokenizer,
                                      bool mayLackClose);

} // namespace parlor
