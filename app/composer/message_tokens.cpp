#include "app/composer/message_tokens.h"

#include "app/chat/chat.h"

#include <QCoro/QCoroFuture>

namespace parlor::app {

int MessageTokens::ofFiles(bool pictures) const {
    int tokens = 0;
    for (const Attachment& file : files)
        tokens += file.isPicture() == pictures ? file.tokens : 0;
    return tokens;
}

QCoro::Task<MessageTokens> countTokens(Chat* chat, ChatMessage message) {
    MessageTokens tokens{.files = message.attachments()};
    QStringList texts{chat->systemPrompt(), message.text()};
    for (const Attachment& file : std::as_const(tokens.files))
        texts << (file.isSearched() || file.isPicture() ? QString() : file.promptText());

    const std::optional<Eyesight> eyesight = chat->eyesight();
    const QFuture<TokenCounts> future = chat->counter().count(texts);
    TokenCounts counts = co_await future;
    tokens.systemPrompt = counts.tokens.takeFirst();
    tokens.text = counts.tokens.takeFirst();
    tokens.estimated = counts.estimated;
    for (Attachment& file : tokens.files) {
        file.tokens = counts.tokens.takeFirst();
        file.tokensEstimated = counts.estimated && !file.isPicture();
        if (file.isPicture() && eyesight)
            file.tokens = eyesight->costOf(file.picture.forModel(file.detail)).tokens;
    }
    co_return tokens;
}

} // namespace parlor::app
