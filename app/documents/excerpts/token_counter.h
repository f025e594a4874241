#pragma once

#include <QFuture>
#include <QStringList>

#include <functional>
#include <memory>

namespace parlor::app {

struct TokenCounts {
    QList<int> tokens;
    bool estimated = false;
};

/// For the thread pool.
using CountTokens = std::function<int(const QString&)>;

/// Counts tokens in the thread pool. It reads the model's tokenizer for itself, when first asked, so that a long
/// document never holds up a reply on the engine thread.
class TokenCounter {
public:
    /// A path. Without one, or if its file has gone, the counts are estimates.
    void setModel(const QString& model);

    QFuture<TokenCounts> count(const QStringList& texts) const;
    CountTokens function() const;

private:
    struct Source;
    std::shared_ptr<Source> source_;
};

} // namespace parlor::app
