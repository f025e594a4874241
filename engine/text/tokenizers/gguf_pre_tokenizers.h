#pragma once

#include <string_view>
#include <vector>

namespace parlor {

/// What a GGUF file leaves out of a byte-level tokenizer, and only names in tokenizer.ggml.pre.
struct GgufPreTokenizer {
    std::vector<std::string_view> names;
    std::vector<std::string_view> patterns; ///< Each splits the pieces that the one before it left.
    bool nfc = false;
    bool prefersWholeWords = false;
    bool addsBos = false;   ///< Unless the file says.
    bool ranksById = false; ///< As tiktoken does, so that the file need not list its merges.
};

/// Null for an unknown name.
const GgufPreTokenizer* ggufPreTokenizer(std::string_view name);

} // namespace parlor
