#include "app/cli/files.h"
#include "app/cli/interruption.h"
#include "app/cli/messages.h"
#include "app/cli/model_options.h"
#include "app/cli/streaming.h"
#include "engine/base/system/terminal.h"
#include "engine/session/chat_template.h"

#include <nlohmann/json.hpp>

namespace parlor::cli {
namespace {

/// Standard input is read only on request, since it may belong to a shell's loop or be a pipe that nobody closes.
void noteUnreadInput(const Arguments& arguments) {
    for (const std::string& file : {arguments.promptFile, arguments.messagesFile, arguments.tokensFile,
                                    arguments.templateFile, arguments.hostsFile.value_or("")})
        if (file == "-" || file == "/dev/stdin")
            return;
    if (inputIsPending())
        printNotices({"Standard input is unused. To continue piped text, use --prompt-file -."});
}

} // namespace

void generate(const Arguments& arguments) {
    // The files are read before the model loads, so that a mistake in one costs no wait.
    const ChatOptions chat = chatOptions(arguments);
    const auto messages =
        arguments.messagesFile.empty() ? std::vector<Message>() : readMessages(arguments, chat, MessagesFor::Reply);
    const auto prompt = arguments.promptFile.empty() ? arguments.prompt : readText(arguments.promptFile);
    const auto tokens = arguments.tokensFile.empty() ? std::vector<Token>() : readTokens(arguments.tokensFile);

    const auto engine = loadEngineToReply(arguments, tokens.empty() ? ModelFile::Use::Text : ModelFile::Use::Tokens);
    checkVocabulary(arguments.tokensFile, tokens, engine->info().vocabulary);
    Session session(*engine, sessionOptions(arguments));
    const ReplyOptions options = replyOptions(arguments, engine->info());
    const Interruption interruption;
    if (!messages.empty())
        namingTemplateFile(arguments, [&] {
            session.startChat(messages, options, chat);
            if (chat.thinking && !chat.templateSource.empty())
                noteUnusedThinking(arguments, ChatTemplate(chat.templateSource).canToggleThinking());
        });
    else
        session.startCompletion(prompt ? engine->tokenizePrompt(*prompt) : tokens, options);
    const ReplyProgress& progress = session.progress();
    printNotices(progress.notices);
    noteUnreadInput(arguments);

    const FinishedReply reply = finishReply(session, !arguments.json, interruption.token());
    if (!arguments.json)
        printSummary(session, reply.reason, options);
    else
        printJson({{"text", reply.message.content},
                   {"thinking", reply.message.thinking},
                   {"tokens", reply.tokens},
                   {"prompt_tokens", progress.prompt},
                   {"stop_reason", nameOf(reply.reason)},
                   {"context", session.capacity()},
                   {"forgotten_tokens", progress.forgottenTokens},
                   {"drafter", engine->info().drafter},
                   {"drafted_tokens", progress.draftedTokens},
                   {"accepted_tokens", progress.acceptedTokens},
                   {"prefill_tokens_per_second", progress.prefillTokensPerSecond},
                   {"decode_tokens_per_second", progress.decodeTokensPerSecond}});
    if (reply.reason == StopReason::Stopped)
        throw Cancelled();
}

} // namespace parlor::cli
