#pragma once

#include "engine/text/tokenizer.h"
#include "engine/text/tokenizers/added_tokens.h"
#include "engine/text/tokenizers/bpe.h"
#include "engine/text/tokenizers/word_cutters.h"

namespace parlor {

struct Checkpoint;

/// A tokenizer, whichever format it came from. Text goes through the stages in the order of the members.
struct TokenizerParts {
    Vocabulary vocabulary;

    AddedTokens rawTokens;
    std::vector<Normalizer> normalizers;
    AddedTokens normalizedTokens; ///< None of them is reserved.
    std::vector<PreTokenizer> preTokenizers;
    Bpe bpe;
    WordCutter cutWord; ///< If there is one, it takes the place of `bpe`.

    TokenFrame frame;
    std::optional<Token> bos;
    std::optional<Token> eos;
    std::vector<Token> replyEnds;
    bool addsBos = false;
    bool addsSpace = false;
};

TokenizerParts readGgufTokenizer(const Checkpoint& checkpoint);
TokenizerParts readFolderTokenizer(const Checkpoint& checkpoint);

} // namespace parlor
