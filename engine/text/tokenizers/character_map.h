#pragma once

#include "engine/text/tokenizers/steps.h"

namespace parlor {

/// Replaces characters by SentencePiece's "precompiled_charsmap". Throws an Error that names `source` if that is
/// damaged.
Normalizer mappingCharacters(std::string_view bytes, std::string_view source);

/// Likewise for the form that it has in tokenizer.json.
Normalizer mappingCharactersByBase64(std::string_view letters, std::string_view source);

} // namespace parlor
