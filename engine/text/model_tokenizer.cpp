#include "engine/text/model_tokenizer.h"

#include "engine/formats/checkpoint.h"
#include "engine/text/tokenizer.h"

namespace parlor {

ModelTokenizer::ModelTokenizer(const std::filesystem::path& model)
    : ModelTokenizer(Tokenizer(openCheckpoint(model, Contents::TextOnly))) {}

ModelTokenizer::ModelTokenizer(const Tokenizer& shared) : tokenizer_(std::make_shared<const Tokenizer>(shared)) {}

std::vector<Token> ModelTokenizer::tokenize(std::string_view text) const {
    return tokenizer_->encode(text);
}

} // namespace parlor
