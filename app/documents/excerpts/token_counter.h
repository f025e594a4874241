#pragma once

#include "engine/text/model_tokenizer.h"

#include <QFuture>
#include <QStringList>

#include <functional>
#include <optional>

namespace parlor::app {

struct TokenCounts {
    QList<int> tokens;
    bool estimated = false;
};

/// Counts a text's tokens at once. It may be called on any thread.
using CountTokens = std::function<int(const QString&)>;

/// Counts tokens in the thread pool, so that a long document never holds up a reply on the engine thread.
class TokenCounter {
public:
    /// The loaded model's. Without one, the counts are estimates.
    void setTokenizer(std::optional<ModelTokenizer> tokenizer) { tokenizer_ = std::move(tokenizer); }

    QFuture<TokenCounts> count(const QStringList& texts) const;
    CountTokens function() const;

private:
    std::optional<ModelTokenizer> tokenizer_;
};

} // namespace parlor::app
