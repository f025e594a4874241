#include "tests/fuzz/text_use.h"

#include "engine/decode/sorted_vocabulary.h"
#include "engine/session/reply_text.h"
#include "tests/fuzz/target.h"

#include <QByteArrayView>

#include <algorithm>

namespace parlor::fuzz {

bool isUtf8(std::string_view text) {
    return QByteArrayView(text).isValidUtf8();
}

void checkPrompt(const ChatPrompt& prompt) {
    require(prompt.generationStart <= prompt.tokens.size() && prompt.systemTokens <= prompt.generationStart &&
                std::ranges::is_sorted(prompt.messageStarts) && prompt.messageStarts.back() <= prompt.generationStart,
            "a prompt's parts are in order");
}

void useText(const Checkpoint& checkpoint, std::string_view text) {
    const Tokenizer tokens(checkpoint);
    Detokenizer detokenizer(tokens, true);
    for (const Token token : tokens.encode(MarkedText{{std::string(text)}})) {
        require(token >= 0 && std::cmp_less(token, tokens.size()), "a token is in the vocabulary");
        require(isUtf8(detokenizer.push(token)), "decoded text is UTF-8");
    }
    const SortedVocabulary sorted(tokens);

    const Message messages[] = {{"system", "Be brief."}, {"user", std::string(text)}};
    const ChatPrompt prompt = ChatFormat(checkpoint, tokens).prompt(messages, tokens, {});
    checkPrompt(prompt);
    ReplyText(tokens, &prompt).resume(tokens, {"assistant", std::string(text), "Hm."});
}

} // namespace parlor::fuzz
