#pragma once

#include "engine/base/token.h"

#include <filesystem>
#include <memory>
#include <string_view>
#include <vector>

namespace parlor {

class Tokenizer;

/// Turns text into a model's tokens. Copies share one vocabulary and keep none of the model's files or weights. Any
/// thread may use one, while the model runs and after it has gone.
class ModelTokenizer {
public:
    /// Reads only the tokenizer, so a vocabulary without weights will do. A model that is open has its own in
    /// ModelInfo. Throws an Error that names the cause.
    explicit ModelTokenizer(const std::filesystem::path& model);
    explicit ModelTokenizer(const Tokenizer& shared);

    /// No control token is parsed, and no start token is added. Throws an Error unless the text is UTF-8.
    std::vector<Token> tokenize(std::string_view text) const;

private:
    std::shared_ptr<const Tokenizer> tokenizer_;
};

} // namespace parlor
