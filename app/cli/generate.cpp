#include "app/cli/files.h"
#include "app/cli/model_options.h"
#include "app/cli/streaming.h"

#include <nlohmann/json.hpp>

namespace parlor::cli {

void generate(const Arguments& arguments) {
    // Before the model, so that a mistake in a file costs no wait.
    const auto messages =
        arguments.messagesFile.empty() ? std::vector<Message>() : readMessages(arguments.messagesFile);
    const auto tokens = arguments.tokensFile.empty() ? std::vector<Token>() : readTokens(arguments.tokensFile);
    const ChatOptions chat = chatOptions(arguments);

    const auto engine = loadEngine(arguments, tokens.empty() ? ModelFile::Use::Text : ModelFile::Use::Tokens);
    checkVocabulary(arguments.tokensFile, tokens, engine->info().vocabulary);
    Session session(*engine, sessionOptions(arguments));
    const ReplyOptions options = replyOptions(arguments, engine->info());
    if (!messages.empty())
        namingTemplateFile(arguments, [&] { session.startChat(messages, options, chat); });
    else
        session.startCompletion(arguments.prompt ? engine->tokenizePrompt(*arguments.prompt) : tokens, options);
    const ReplyProgress& progress = session.progress();
    printNotices(progress.notices);

    const FinishedReply reply = finishReply(session, !arguments.json);
    if (!arguments.json) {
        printSummary(session, reply.reason);
        return;
    }
    printJson({{"text", reply.message.content},
               {"thinking", reply.message.thinking},
               {"tokens", reply.tokens},
               {"prompt_tokens", progress.prompt},
               {"stop_reason", nameOf(reply.reason)},
               {"context", session.capacity()},
               {"forgotten_tokens", progress.forgottenTokens},
               {"drafted_tokens", progress.draftedTokens},
               {"accepted_tokens", progress.acceptedTokens},
               {"prefill_tokens_per_second", progress.prefillTokensPerSecond},
               {"decode_tokens_per_second", progress.decodeTokensPerSecond}});
}

} // namespace parlor::cli
