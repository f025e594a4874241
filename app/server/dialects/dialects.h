#pragma once

#include "app/server/exchange/exchange.h"

/// Each dialect reads its requests into a Request, and has a Writer put the replies in its own shape.
namespace parlor::server {

/// Chat completions, completions and models.
Dialect openAiDialect();
Dialect responsesDialect();
/// OpenAI's embeddings, and ranking as Cohere and Jina have it.
Dialect embeddingsDialect();
Dialect anthropicDialect();
Dialect ollamaDialect();
Dialect llamaCppDialect();

Json openAiError(const ApiError& error);

} // namespace parlor::server
