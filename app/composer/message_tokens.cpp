#include "app/composer/message_tokens.h"

#include "app/chat/chat.h"

#include <QCoro/QCoroFuture>

namespace parlor::app {

int MessageTokens::ofFiles() const {
    int tokens = 0;
    for (const Attachment& file : files)
        tokens += file.tokens;
    return tokens;
}

QCoro::Task<MessageTokens> countTokens(Chat* chat, ChatMessage message) {
    MessageTokens tokens{.files = message.attachments()};
    QStringList texts{chat->values()->systemPrompt(), message.text()};
    for (const Attachment& file : std::as_const(tokens.files))
        texts << (file.isSearched() ? QString() : file.promptText());

    const QFuture<TokenCounts> future = chat->counter().count(texts);
    TokenCounts counts = co_await future;
    tokens.systemPrompt = counts.tokens.takeFirst();
    tokens.text = counts.tokens.takeFirst();
    tokens.estimated = counts.estimated;
    for (Attachment& file : tokens.files) {
        file.tokens = counts.tokens.takeFirst();
        file.tokensEstimated = counts.estimated;
    }
    co_return tokens;
}

} // namespace parlor::app
