#include "app/cli/chat_commands.h"
#include "app/cli/chat_tools.h"
#include "app/cli/console.h"
#include "app/cli/documents.h"
#include "app/cli/interruption.h"
#include "app/cli/model_options.h"
#include "app/cli/streaming.h"
#include "app/scheduler/reply_task.h"
#include "app/scheduler/scheduler.h"
#include "engine/base/fail.h"
#include "engine/base/system/terminal.h"

#include <iostream>
#include <utility>

namespace parlor::cli {
namespace {

/// Beside a long message. A longer reply wraps the cache.
constexpr int roomForReply = 4096;

std::optional<std::string> readPipedLine() {
    std::string text;
    if (!std::getline(std::cin, text))
        return std::nullopt;
    return text.substr(0, text.find_last_not_of('\r') + 1);
}

Message withAttachments(Message attached, const std::string& text) {
    attached.content += attached.content.empty() || text.empty() ? text : "\n\n" + text;
    return attached;
}

bool isEmpty(const Message& message) {
    return message.content.empty() && message.pictures.empty();
}

/// Prints a reply that its session has started, and leaves the whole of it, or what went wrong, with the caller.
class TerminalReply final : public app::ReplyTask {
public:
    TerminalReply(std::shared_ptr<Session> started, std::stop_token stop, FinishedReply& reply,
                  std::exception_ptr& failure)
        : ReplyTask(app::Priority::User, std::move(stop)), started_(std::move(started)), reply_(reply),
          failure_(failure) {}

private:
    State start() override {
        session_ = std::move(started_);
        return State::Going;
    }

    State accept(const Step& made, double /*seconds*/) override {
        reply_.add(made, true);
        return made.stop ? State::Done : State::Going;
    }

    State recover(const std::exception_ptr& error) override {
        failure_ = error;
        return State::Done;
    }

    std::shared_ptr<Session> started_;
    FinishedReply& reply_;
    std::exception_ptr& failure_;
};

class TerminalChat {
public:
    TerminalChat(const Arguments& arguments, ChatOptions templating)
        : arguments_(arguments), templating_(std::move(templating)) {
        if (!arguments.mcpFile.empty() || !arguments.allowedTools.empty())
            tools_ = std::make_unique<ChatTools>(arguments);
        loadModel(scheduler_.models(), arguments);
        session_ = scheduler_.models().caches()->open(0);
        options_ = replyOptions(arguments, model().info);
        if (!arguments.system.empty())
            opening_.push_back({"system", arguments.system});
        startOver();
    }

    const app::LoadedModel& model() { return scheduler_.models().wake().describe(); }
    void startOver() {
        messages_ = opening_;
        isCutShort_ = false;
    }

    /// Throws an Error, with the chat as it was, if the message is refused.
    void send(const Message& message) {
        offerTools();
        makeRoomFor(message);
        std::vector<Message> messages = messages_;
        messages.push_back(message);
        namingTemplateFile(arguments_, [&] { session_->startChat(messages, options_, templating_); });
        messages_ = std::move(messages);
        question_ = messages_.size() - 1;
        messages_.push_back({"assistant", ""});
        if (session_->progress().notices != shownNotices_)
            printNotices(shownNotices_ = session_->progress().notices);
    }

    /// Starts on the rest of the last reply. Throws an Error unless that was cut short.
    void resume() {
        if (!isCutShort_)
            fail("There is no unfinished reply to continue.");
        if (tools_ && messages_.back().content.empty() && messages_.back().thinking.empty())
            return startLastReply();
        ChatOptions continuing = templating_;
        continuing.continuesLast = true;
        namingTemplateFile(arguments_, [&] { session_->startChat(messages_, options_, continuing); });
    }

    /// Goes on through the model's calls of tools until it answers. Ctrl+C stops that and not the program.
    StopReason answer() {
        for (int rounds = 0;; ++rounds) {
            FinishedReply reply = writeReply();
            if (!tools_ || reply.reason != StopReason::End || reply.message.toolCalls.empty())
                return reply.reason;
            isCutShort_ = true;
            if (rounds == app::mostToolRounds) {
                printNotices({fmt::format("The model has not answered after {} rounds of tools.", rounds)});
                return StopReason::Loop;
            }
            if (!runTools(std::move(reply.message.toolCalls)))
                return StopReason::Stopped;
            startLastReply();
        }
    }

private:
    FinishedReply writeReply() {
        const Interruption interruption;
        FinishedReply reply;
        std::exception_ptr failure;
        scheduler_.add(std::make_unique<TerminalReply>(session_, interruption.token(), reply, failure));
        while (scheduler_.turn()) {
        }
        if (failure)
            std::rethrow_exception(failure);
        printSummary(*session_, reply.reason, options_);
        messages_.back().content += reply.message.content;
        messages_.back().thinking += reply.message.thinking;
        isCutShort_ = reply.reason != StopReason::End;
        return reply;
    }

    void offerTools() {
        if (tools_)
            templating_.tools = {.definitions = tools_->definitions(), .enforced = true};
    }

    /// Adds the calls and their results to the chat, and an empty reply. Returns false after Ctrl+C.
    bool runTools(std::vector<ToolCall> calls) {
        // Mistral's templates take only nine letters and digits.
        for (ToolCall& call : calls)
            if (call.id.empty())
                call.id = fmt::format("call{:05}", ++callCount_);
        messages_.back().toolCalls = calls;
        const Interruption interruption;
        const auto roomAfter = [this](const std::vector<Message>& results) {
            std::vector<Message> turn = opening_;
            turn.insert(turn.end(), messages_.begin() + static_cast<std::ptrdiff_t>(question_), messages_.end());
            turn.insert(turn.end(), results.begin(), results.end());
            return session_->capacity() - session_->measureChat(turn, templating_).wholeTokens;
        };
        const std::vector<app::ToolResult> results = tools_->run(calls, interruption.token());
        for (Message& message : messagesOfResults(calls, results, model().info, roomAfter))
            messages_.push_back(std::move(message));
        messages_.push_back({"assistant", ""});
        if (interruption.token().stop_requested())
            return false;
        try {
            offerTools();
        } catch (const Cancelled&) {
            return false;
        }
        return true;
    }

    /// It is in the chat already, and empty.
    void startLastReply() {
        const std::span<const Message> before(messages_.data(), messages_.size() - 1);
        namingTemplateFile(arguments_, [&] { session_->startChat(before, options_, templating_); });
    }

    /// Earlier turns may be forgotten, but never the start of the message itself.
    void makeRoomFor(const Message& message) {
        std::vector<Message> alone = opening_;
        alone.push_back(message);
        int tokens = 0;
        namingTemplateFile(arguments_, [&] { tokens = session_->measureChat(alone, templating_).wholeTokens; });
        const int trained = model().info.trainedContext;
        const int reply = options_.maxTokens.value_or(roomForReply);
        const int wanted = static_cast<int>(std::min<std::int64_t>(std::int64_t{tokens} + reply, trained));
        if (tokens < session_->capacity())
            return;
        if (tokens >= trained)
            fail("The message has {} tokens. The context holds {}, and the model was trained for {}. Shorten it, or "
                 "attach it in the window, which can search it or go through it in parts.",
                 tokens, session_->capacity(), trained);
        if (arguments_.session.context > 0)
            fail("The message has {} tokens, and the context holds {}. Shorten it, or give --context {}.", tokens,
                 session_->capacity(), wanted);
        scheduler_.models().resize(wanted);
        session_ = scheduler_.models().caches()->open(0);
        printNotices({fmt::format("The message has {} tokens, so the context is raised to {}.", tokens, wanted)});
    }

    const Arguments& arguments_;
    ChatOptions templating_;
    std::unique_ptr<ChatTools> tools_; ///< Null in a chat without any.
    app::Scheduler scheduler_;
    std::shared_ptr<Session> session_;
    ReplyOptions options_;
    std::vector<Message> opening_;
    std::vector<Message> messages_;
    std::size_t question_ = 0; ///< The user's last message.
    int callCount_ = 0;
    std::vector<std::string> shownNotices_;
    bool isCutShort_ = false; ///< The last reply.
};

/// The attachments go with the first message.
void converse(TerminalChat& chat, Message attached) {
    const auto editor = inputIsTerminal() ? std::make_unique<LineEditor>() : nullptr;
    std::cerr << chat.model().info.name << " on " << chat.model().computeDescription
              << (editor ? ". /help lists the commands and keys, and Ctrl+D quits.\n" : ".\n");
    bool wasCutShort = false;
    while (const auto text = editor ? editor->read() : readPipedLine()) {
        const ChatCommand command = chatCommandIn(*text);
        if (command == ChatCommand::New)
            chat.startOver();
        else if (command == ChatCommand::Help)
            std::cerr << chatHelp();
        else if (command == ChatCommand::Unknown)
            std::cerr << *text << " is not a command; /help lists them. "
                      << (editor ? "To send it as a message, add a space.\n" : "It is sent as a message.\n");
        // A script counts on a reply to each of its messages.
        const bool isMessage = command == ChatCommand::Message || (command == ChatCommand::Unknown && !editor);
        if (text->empty() || (!isMessage && command != ChatCommand::Continue))
            continue;
        try {
            if (isMessage)
                chat.send(withAttachments(attached, *text));
            else
                chat.resume();
        } catch (const Error& error) {
            // A script cannot know whether its last reply was cut short.
            if (!editor && isMessage)
                throw;
            std::cerr << error.what() << '\n';
            continue;
        }
        attached = {"user", {}};
        const StopReason reason = chat.answer();
        wasCutShort |= reason == StopReason::Stopped;
        if (editor && reason != StopReason::End)
            std::cerr << "/continue goes on with it.\n";
    }
    // With nothing asked, the files are the message, as they may be in the window.
    if (!editor && !isEmpty(attached)) {
        chat.send(attached);
        wasCutShort = chat.answer() == StopReason::Stopped;
    }
    if (wasCutShort && !editor)
        throw Cancelled();
}

} // namespace

void chat(const Arguments& arguments) {
    ChatOptions templating = chatOptions(arguments);
    const bool takesPipe = arguments.message && !inputIsTerminal() && arguments.templateFile != "-" &&
                           arguments.hostsFile != "-" && arguments.mcpFile != "-";
    const Message attached = attachedMessage(arguments.attachedFiles, takesPipe);
    if (arguments.message && arguments.message->empty() && isEmpty(attached))
        fail("The message is empty.");
    TerminalChat conversation(arguments, std::move(templating));
    if (!arguments.message)
        return converse(conversation, attached);
    conversation.send(withAttachments(attached, *arguments.message));
    if (conversation.answer() == StopReason::Stopped)
        throw Cancelled();
}

} // namespace parlor::cli
