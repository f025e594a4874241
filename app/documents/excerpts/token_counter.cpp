#include "app/documents/excerpts/token_counter.h"

#include "engine/formats/checkpoint.h"
#include "engine/text/tokenizer.h"

#include <QtConcurrent/QtConcurrentRun>

#include <mutex>

namespace parlor::app {
namespace {

/// Four characters of ASCII to a token, and two bytes of anything else.
int estimate(const QString& text) {
    const QByteArray bytes = text.toUtf8();
    const auto ascii = std::ranges::count_if(bytes, [](unsigned char byte) { return byte < 0x80; });
    return static_cast<int>((ascii + 3) / 4 + (bytes.size() - ascii) / 2);
}

} // namespace

struct TokenCounter::Source {
    QString model;
    std::mutex mutex;
    std::optional<Tokenizer> loaded;

    Tokenizer tokenizer() {
        const std::scoped_lock lock(mutex);
        if (!loaded)
            loaded.emplace(openCheckpoint(model.toStdU16String(), Contents::TextOnly));
        return *loaded;
    }

    std::optional<QList<int>> count(const QStringList& texts) try {
        QList<int> tokens;
        for (const QString& text : texts)
            tokens << static_cast<int>(tokenizer().encode(text.toStdString()).size());
        return tokens;
    } catch (const std::exception&) {
        return std::nullopt;
    }
};

void TokenCounter::setModel(const QString& model) {
    if (model.isEmpty()) {
        source_.reset();
    } else if (!source_ || source_->model != model) {
        source_ = std::make_shared<Source>();
        source_->model = model;
    }
}

CountTokens TokenCounter::function() const {
    return [source = source_](const QString& text) {
        const auto tokens = source ? source->count({text}) : std::nullopt;
        return tokens ? tokens->first() : estimate(text);
    };
}

QFuture<TokenCounts> TokenCounter::count(const QStringList& texts) const {
    return QtConcurrent::run([source = source_, texts] {
        if (const auto tokens = source ? source->count(texts) : std::nullopt)
            return TokenCounts{*tokens};
        TokenCounts counts{{}, true};
        for (const QString& text : texts)
            counts.tokens << estimate(text);
        return counts;
    });
}

} // namespace parlor::app
