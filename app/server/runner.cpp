#include "app/server/runner.h"

#include "engine/text/markers.h"

#include <spdlog/spdlog.h>

namespace parlor::server {
namespace {

/// More than any ordinary text has. A prompt beyond it is refused without holding the engine up to count its tokens.
constexpr std::size_t mostBytesPerToken = 32;

std::size_t promptBytes(const Request& request) {
    std::size_t bytes = request.prompt.size() + request.suffix.value_or("").size() +
                        request.chat.tools.definitions.size() + request.chat.templateVariables.size();
    for (const Message& message : request.messages) {
        bytes += message.content.size() + message.thinking.size() + message.toolCallId.size();
        for (const ToolCall& call : message.toolCalls)
            bytes += call.name.size() + call.arguments.size() + call.id.size();
    }
    return bytes;
}

ApiError contextExceeded(const Request& request, const Session& session, const std::string& size) {
    // Clients that shorten a prompt and try again look for the first sentence.
    return {400,
            fmt::format("This model's maximum context length is {} tokens. However, the prompt has {}. Shorten it, or "
                        "raise Parlor's context length.",
                        session.capacity(), size),
            "context_length_exceeded", request.endpoint == Endpoint::Chat ? "messages" : "prompt"};
}

std::vector<Token> completionPrompt(const Request& request, const Engine& engine) {
    if (request.suffix && engine.info().canInfill)
        return engine.tokenizeInfill(request.prompt, *request.suffix);
    if (request.suffix && !request.suffix->empty())
        throw ApiError::unsupported("suffix", engine.info().name + " has no tokens for filling in the middle.");
    return request.promptTokens.empty() ? engine.tokenizeFormatted(request.prompt) : request.promptTokens;
}

void startReply(const Request& request, const ReplyOptions& options, const ChatOptions& chat, const Engine& engine,
                Session& session) try {
    if (const std::size_t bytes = promptBytes(request); bytes > mostBytesPerToken * session.capacity())
        throw contextExceeded(request, session, fmt::format("{} bytes", bytes));
    if (!chat.tools.definitions.empty() && chat.templateSource.empty() && !engine.info().canCallTools)
        throw ApiError::unsupported("tools", "The chat template of " + engine.info().name + " has none.");
    if (request.endpoint == Endpoint::Chat)
        session.startChat(request.messages, options, chat);
    else
        session.startCompletion(completionPrompt(request, engine), options);
} catch (const ApiError&) {
    throw;
} catch (const ContextExceeded& error) {
    throw contextExceeded(request, session, fmt::format("{} tokens", error.promptTokens));
} catch (const Error& error) {
    throw ApiError(400, error.what(), "invalid_prompt");
}

} // namespace

void Runner::release() {
    if (session_ != nullptr)
        failJob({503, "During the reply, the model was changed or unloaded, or the window needed the memory.",
                 "model_unavailable"});
    guest_.reset();
    loaded_.reset();
}

const Job* Runner::takeJob() {
    if (job_ && job_->stopToken().stop_requested())
        dropJob();
    if (!job_)
        job_ = queue_.pop();
    return job_.get();
}

bool Runner::step() {
    if (!job_)
        return false;
    try {
        if (session_ != nullptr)
            advance();
        else if (ServedModel* model = modelFor(*job_))
            start(*model);
        else
            return false;
    } catch (const ApiError& error) {
        failJob(error);
    } catch (const FileChanged& error) {
        const bool isGuest = !loaded_ || !job_->isFor(loaded_->engine.info());
        if (hasGivenSome_ || !change_.empty()) {
            failJob({503, error.what(), "model_unavailable", "model"});
        } else {
            change_ = error.what();
            filter_.reset();
            session_ = nullptr;
        }
        if (!isGuest)
            throw;
        guest_.reset();
    } catch (const TooAmbiguous& error) {
        failJob({400, error.what(), "invalid_json_schema"});
    } catch (const std::exception& error) {
        failJob({500, error.what()});
    }
    return true;
}

void Runner::refuse(const std::string& reason) {
    failJob({503, change_.empty() ? reason : change_ + " " + reason, "model_unavailable", "model"});
}

ServedModel* Runner::modelFor(const Job& job) {
    if (loaded_ && job.isFor(loaded_->engine.info()))
        return &*loaded_;
    if (job.path.empty())
        throw ApiError(503, "No model is loaded. Load one in Parlor, or name one that /v1/models lists.",
                       "model_unavailable", "model");
    GuestModel& guest = guest_ && guest_->path == job.path ? *guest_ : guest_.emplace(job.path, setup_, queue_.wake);
    try {
        return guest.get();
    } catch (const ApiError&) {
        guest_.reset();
        throw;
    }
}

void Runner::start(ServedModel& model) {
    model.files.checkNotReplaced();
    const Request& request = job_->request;
    const ModelInfo& info = model.engine.info();
    ReplyOptions options = request.reply;
    options.sampling = request.samplingOver(setup_.sampling ? setup_.sampling(info) : info.recommended);
    options.speculate = setup_.speculate;
    Session& session = model.sessionFor(request.endpoint);
    ChatOptions chat = request.chat;
    if (loaded_ && &model == &*loaded_)
        chat.templateSource = setup_.templateSource;
    startReply(request, options, chat, model.engine, session);
    if (const std::size_t tokens = session.progress().prompt.size(); tokens > request.longestPrompt)
        throw ApiError::unsupported("truncate_prompt_tokens",
                                    fmt::format("The prompt has {} tokens, and Parlor does not cut it.", tokens));

    session_ = &session;
    sampling_ = options.sampling;
    filter_.emplace(session, request.stops, request.suffix ? infillEnds() : std::vector<std::string>());
    job_->start(info.name);
}

void Runner::advance() {
    if (!filter_)
        return;
    ReplyFilter& filter = *filter_;
    if (job_->request.penalizesReplyAlone()) {
        sampling_.repeatLastN = session_->progress().replyTokens;
        session_->setSampling(sampling_);
    }
    Step step = session_->step(job_->stopToken());
    if (job_->request.spellsControlTokens && step.token)
        if (const std::string spelling = session_->spell({&*step.token, 1});
            step.text.empty() && looksLikeMarker(spelling))
            step.text = spelling;
    Piece piece = filter.push(step);
    if (!job_->request.showsThinking)
        piece.thinking.clear();
    hasGivenSome_ |= !piece.isEmpty();
    job_->add(piece, filter.ending());
    if (filter.ending())
        dropJob();
}

void Runner::failJob(const ApiError& error) {
    job_->fail(error);
    dropJob();
}

void Runner::dropJob() {
    if (session_ != nullptr) {
        const ReplyProgress& progress = session_->progress();
        spdlog::info("An API request reused {} tokens, read {} and wrote {} at {:.1f} tokens/s", progress.reusedTokens,
                     progress.readTokens, progress.replyTokens, progress.decodeTokensPerSecond);
    }
    filter_.reset();
    session_ = nullptr;
    hasGivenSome_ = false;
    change_.clear();
    job_.reset();
}

} // namespace parlor::server
