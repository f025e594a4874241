#include "app/server/work/api_reply.h"

#include <spdlog/spdlog.h>

#include <utility>

namespace parlor::server {
namespace {

/// More than any ordinary text has. A prompt beyond it is refused without holding the engine up to count its tokens.
constexpr std::size_t mostBytesPerToken = 32;

std::size_t promptBytes(const Request& request, std::size_t choice) {
    std::size_t bytes = request.suffix.value_or("").size() + request.chat.tools.definitions.size() +
                        request.chat.templateVariables.size();
    if (request.job == Job::Completion)
        bytes += request.promptOf(choice).text.size();
    for (const NamedText& file : request.otherFiles)
        bytes += file.name.size() + file.text.size();
    for (const Message& message : request.messages) {
        bytes += message.content.size() + message.thinking.size() + message.toolCallId.size();
        for (const ToolCall& call : message.toolCalls)
            bytes += call.name.size() + call.arguments.size() + call.id.size();
    }
    return bytes;
}

ApiError contextExceeded(const Request& request, int capacity, const std::string& size) {
    // Clients that shorten a prompt and try again look for the first sentence.
    return {400,
            fmt::format("This model's maximum context length is {} tokens. However, the prompt has {}. Shorten it, or "
                        "raise Parlor's context length.",
                        capacity, size),
            "context_length_exceeded", request.job == Job::Completion ? "prompt" : "messages"};
}

std::vector<Token> completionPrompt(const Request& request, const Prompt& prompt, const Engine& engine) {
    if (request.suffix && engine.info().canInfill)
        return engine.tokenizeInfill(prompt.text, *request.suffix, request.otherFiles);
    if (request.suffix && (!request.suffix->empty() || !request.otherFiles.empty()))
        throw ApiError(400,
                       engine.info().name + " has no tokens for filling in the middle, so it cannot take a suffix.",
                       "unsupported_parameter", "suffix");
    return prompt.tokens.empty() ? engine.tokenizeFormatted(prompt.text) : prompt.tokens;
}

const Session& anySessionOf(app::RunningModel& model) try {
    return model.apiCaches().any();
} catch (const Error& error) {
    throw ApiError(503, error.what(), "insufficient_memory");
}

} // namespace

ApiReply::ApiReply(Serving& serving, const app::Models& models, std::shared_ptr<Ticket> ticket, std::size_t choice)
    : serving_(serving), models_(models), ticket_(std::move(ticket)), choice_(choice) {}

bool ApiReply::start(app::RunningModel& model, bool speculate) {
    if (delay_ && !model.apiCaches().isOver(*delay_))
        return !delay_->isForMemory();
    delay_.reset();
    const ModelInfo& info = model.describe().info;
    ReplyOptions options = request().reply;
    sampling_ = request().samplingOver(serving_.options.samplingFor(info));
    if (sampling_.seed)
        *sampling_.seed += choice_ % request().copies;
    options.sampling = sampling_;
    options.speculate = speculate;
    ChatOptions chat = request().chat;
    if (&model == models_.main())
        chat.templateSource = serving_.options.templateSource;
    for (const auto& [token, bias] : options.biases)
        if (token >= info.vocabulary)
            throw ApiError::invalid("logit_bias", fmt::format("names the token {}, and {} has only {}.", token,
                                                              info.name, info.vocabulary));

    session_ = startSession(model, options, chat);
    if (!session_)
        return !delay_ || !delay_->isForMemory();
    model_ = &model;
    filter_ = std::make_unique<ReplyFilter>(*session_, request(), choice_);
    widenPenalties();
    const Usage usage = filter_->usage();
    ticket_->noteReading(usage.cachedTokens, usage.promptTokens);
    ticket_->start({info.name, usage});
    return true;
}

std::shared_ptr<Session> ApiReply::startSession(app::RunningModel& model, ReplyOptions options,
                                                const ChatOptions& chat) try {
    const Session* any = &anySessionOf(model);
    if (const std::size_t bytes = promptBytes(request(), choice_); bytes > mostBytesPerToken * any->capacity())
        throw contextExceeded(request(), any->capacity(), fmt::format("{} bytes", bytes));
    const bool isChat = request().job != Job::Completion;
    const std::vector<Token> tokens =
        isChat ? std::vector<Token>() : completionPrompt(request(), request().promptOf(choice_), model.engine());
    const auto compare = [&](std::span<const Session* const> sessions) {
        std::vector<Overlap> overlaps = isChat ? Session::compare(sessions, request().messages, options, chat)
                                               : Session::compare(sessions, tokens, options);
        checkSize(overlaps.front().promptTokens);
        return overlaps;
    };
    if (request().job == Job::Counting) {
        answerCount(model, compare({&any, 1}).front().promptTokens);
        return nullptr;
    }

    auto [session, branchAt, delay] = model.apiCaches().take({isChat, options.maxTokens, compare}, memoryFor(model));
    options.branchAt = branchAt;
    if (!session) {
        delay_ = delay;
        return nullptr;
    }
    try {
        if (isChat)
            session->startChat(request().messages, options, chat);
        else
            session->startCompletion(tokens, options);
    } catch (const std::exception&) {
        model.apiCaches().release(std::move(session), false, memoryFor(model));
        throw;
    }
    return session;
} catch (const ApiError&) {
    throw;
} catch (const ContextExceeded& error) {
    if (request().job != Job::Counting)
        throw contextExceeded(request(), model.describe().capacity, fmt::format("{} tokens", error.promptTokens));
    answerCount(model, error.promptTokens);
    return nullptr;
} catch (const CannotSee& error) {
    throw ApiError(400, error.what(), "unsupported_parameter", "messages");
} catch (const Error& error) {
    throw ApiError(400, error.what(), "invalid_prompt");
}

void ApiReply::checkSize(int promptTokens) const {
    if (std::cmp_greater(promptTokens, request().longestPrompt))
        throw ApiError::unsupported("truncate_prompt_tokens",
                                    fmt::format("The prompt has {} tokens, and Parlor does not cut it.", promptTokens));
    const ReplyOptions& options = request().reply;
    const std::size_t odds = request().choices() * promptTokens * (options.alternatives.value_or(0) + 1);
    if (options.scoresPrompt && odds > limits::promptOdds)
        throw ApiError::invalid("echo", fmt::format("would give about {} odds, and a request may have {}. Send fewer "
                                                    "prompts at once, or lower 'logprobs'.",
                                                    odds, limits::promptOdds));
}

app::MemoryProbe ApiReply::memoryFor(const app::RunningModel& model) const {
    return [&] { return models_.unclaimedMemory(&model); };
}

void ApiReply::answerCount(const app::RunningModel& model, int tokens) {
    ticket_->start({model.describe().info.name, {.promptTokens = tokens}});
    ticket_->add(choice_, {.ending = Ending()});
    hasEnded_ = true;
}

void ApiReply::accept(const Step& made) {
    Reply news = filter_->push(made);
    hasGivenSome_ |= !news.pieces.empty();
    hasEnded_ = news.ending.has_value();
    if (const ReplyProgress& progress = session_->progress(); progress.replyTokens <= 1)
        ticket_->noteReading(progress.reusedTokens + progress.readTokens, static_cast<int>(progress.prompt.size()));
    // First, so that the totals hold it by the time that its client can ask for them.
    if (hasEnded_)
        letGo();
    else
        widenPenalties();
    ticket_->add(choice_, std::move(news), made.token.has_value());
}

/// Keeps OpenAI's penalties over the whole reply and none of the prompt, as the reply grows.
void ApiReply::widenPenalties() {
    if (!request().penalizesReplyAlone())
        return;
    sampling_.repeatLastN = session_->progress().replyTokens;
    session_->setSampling(sampling_);
}

void ApiReply::restart(const FileChanged& change) {
    letGo();
    if (hasGivenSome_ || !fileChange_.empty())
        fail({503, change.what(), "model_unavailable", "model"});
    fileChange_ = change.what();
}

void ApiReply::fail(const ApiError& error) {
    ticket_->fail(error);
    letGo();
}

void ApiReply::letGo() {
    if (!session_)
        return;
    const ReplyProgress& progress = session_->progress();
    spdlog::info("An API request reused {} tokens, read {} and wrote {} at {:.1f} tokens/s", progress.reusedTokens,
                 progress.readTokens, progress.replyTokens, progress.decodeTokensPerSecond);
    {
        const Usage usage = filter_->usage();
        const std::scoped_lock lock(serving_.totalsMutex);
        Totals& totals = serving_.totals;
        totals.readTokens += progress.readTokens;
        totals.cachedTokens += usage.cachedTokens;
        totals.replyTokens += usage.replyTokens;
        totals.readingSeconds += usage.readingSeconds;
        totals.writingSeconds += usage.writingSeconds;
    }
    filter_.reset();
    // The copies of one reply would push other conversations out.
    model_->apiCaches().release(std::move(session_), choice_ % request().copies == 0, memoryFor(*model_));
    model_ = nullptr;
}

} // namespace parlor::server
