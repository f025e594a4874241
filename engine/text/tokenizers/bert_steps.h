#pragma once

#include "engine/text/tokenizers/steps.h"

/// How BERT's tokenizer prepares a text.
namespace parlor {

struct BertNormalizing {
    bool cleans = true; ///< Drops control characters, and makes any white space a space.
    bool isolatesChinese = true;
    bool stripsAccents = true;
    bool lowersCase = true;
};

Normalizer bertNormalizer(BertNormalizing options);

/// Into words and single marks of punctuation.
PreTokenizer bertSplitting();

} // namespace parlor
