#include "app/documents/excerpts/token_counter.h"

#include <QtConcurrent/QtConcurrentRun>

namespace parlor::app {
namespace {

/// Four characters of ASCII to a token, and two bytes of anything else.
int estimate(const QString& text) {
    const QByteArray bytes = text.toUtf8();
    const auto ascii = std::ranges::count_if(bytes, [](unsigned char byte) { return byte < 0x80; });
    return static_cast<int>((ascii + 3) / 4 + (bytes.size() - ascii) / 2);
}

TokenCounts countWith(const std::optional<ModelTokenizer>& tokenizer, const QStringList& texts) try {
    TokenCounts counts{.tokens = {}, .estimated = !tokenizer};
    for (const QString& text : texts)
        counts.tokens << (tokenizer ? static_cast<int>(tokenizer->tokenize(text.toStdString()).size())
                                    : estimate(text));
    return counts;
} catch (const std::exception&) {
    if (!tokenizer)
        throw;
    // A tokenizer's pattern may give up on a text. Sending that text reports it.
    return countWith(std::nullopt, texts);
}

} // namespace

CountTokens TokenCounter::function() const {
    return [tokenizer = tokenizer_](const QString& text) { return countWith(tokenizer, {text}).tokens.constFirst(); };
}

QFuture<TokenCounts> TokenCounter::count(const QStringList& texts) const {
    return QtConcurrent::run(countWith, tokenizer_, texts);
}

} // namespace parlor::app
