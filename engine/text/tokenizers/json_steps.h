#pragma once

#include "engine/formats/metadata.h"
#include "engine/text/tokenizers/parts.h"

namespace parlor {

/// The steps under a key of tokenizer.json, such as "normalizer", with any Sequence flattened.
std::vector<Metadata> stepsIn(const Metadata& file, std::string_view key);

/// Each throws an Error that names an unsupported step.
void addNormalizer(const Metadata& step, TokenizerParts& parts);
void addPreTokenizer(const Metadata& step, TokenizerParts& parts);

/// The vocabulary must be whole by then.
void addPostProcessor(const Metadata& step, TokenizerParts& parts);

} // namespace parlor
