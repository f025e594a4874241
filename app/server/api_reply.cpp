#include "app/server/api_reply.h"

#include "app/pictures/data_url.h"
#include "app/scheduler/guest_model.h"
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

/// Each endpoint has a cache, since an editor's chat and its autocomplete take turns and share no prefix.
std::shared_ptr<Session> sessionFor(Endpoint endpoint, app::RunningModel& model) try {
    return model.apiSession(static_cast<int>(endpoint));
} catch (const Error& error) {
    throw ApiError(503, error.what(), "insufficient_memory");
}

void startReply(const Request& request, const ReplyOptions& options, const ChatOptions& chat, const Engine& engine,
                Session& session) try {
    if (const std::size_t bytes = promptBytes(request); bytes > mostBytesPerToken * session.capacity())
        throw contextExceeded(request, session, fmt::format("{} bytes", bytes));
    if (request.endpoint == Endpoint::Chat)
        session.startChat(request.messages, options, chat);
    else
        session.startCompletion(completionPrompt(request, engine), options);
} catch (const ApiError&) {
    throw;
} catch (const ContextExceeded& error) {
    throw contextExceeded(request, session, fmt::format("{} tokens", error.promptTokens));
} catch (const CannotSee& error) {
    throw ApiError(400, error.what(), "unsupported_parameter", "messages");
} catch (const Error& error) {
    throw ApiError(400, error.what(), "invalid_prompt");
}

} // namespace

ApiReply::ApiReply(app::Scheduler& scheduler, std::shared_ptr<const ServingOptions> options,
                   std::shared_ptr<Ticket> ticket)
    : ReplyTask(app::Priority::Api, ticket->stopToken()), scheduler_(scheduler), options_(std::move(options)),
      ticket_(std::move(ticket)) {}

void ApiReply::abandon() {
    fail({503, "During the reply, the model was changed or unloaded, or the window needed the memory.",
          "model_unavailable"});
}

ApiReply::State ApiReply::start() {
    ticket_->leaveQueue();
    // Background work gets no turn while requests keep coming, so the chats are saved and freed between two of them.
    if (app::ChatCaches* caches = scheduler_.models().caches(); caches != nullptr && !caches->saveSome())
        return State::Going;
    scheduler_.models().freeHiddenChats();

    app::RunningModel* model = findModel();
    if (model == nullptr)
        return State::Waiting;
    model->source().identities.checkNotReplaced();

    const Request& request = ticket_->request;
    const ModelInfo& info = model->describe().info;
    ReplyOptions options = request.reply;
    options.sampling = sampling_ =
        request.samplingOver(options_->sampling ? options_->sampling(info) : info.recommended);
    options.speculate = scheduler_.policy().speculate;
    ChatOptions chat = request.chat;
    if (!isForGuest_)
        chat.templateSource = options_->templateSource;
    const std::shared_ptr<Session> session = sessionFor(request.endpoint, *model);
    startReply(request, options, chat, model->engine(), *session);
    if (const std::size_t tokens = session->progress().prompt.size(); tokens > request.longestPrompt)
        throw ApiError::unsupported("truncate_prompt_tokens",
                                    fmt::format("The prompt has {} tokens, and Parlor does not cut it.", tokens));

    session_ = session;
    filter_ = std::make_unique<ReplyFilter>(*session, request.stops,
                                            request.suffix ? infillEnds() : std::vector<std::string>());
    widenPenalties();
    ticket_->start(info.name);
    return State::Going;
}

ApiReply::State ApiReply::accept(const Step& made, double /*seconds*/) {
    const Request& request = ticket_->request;
    Step shown = made;
    if (request.spellsControlTokens && made.token && made.text.empty())
        if (const std::string spelling = session_->spell({&*made.token, 1}); looksLikeMarker(spelling))
            shown.text = spelling;
    Piece piece = filter_->push(shown);
    if (!request.showsThinking)
        piece.thinking.clear();
    hasGivenSome_ |= !piece.isEmpty();
    ticket_->add(piece, filter_->ending());
    if (filter_->ending()) {
        dropSession();
        return State::Done;
    }
    widenPenalties();
    return State::Going;
}

ApiReply::State ApiReply::recover(const std::exception_ptr& error) try {
    std::rethrow_exception(error);
} catch (const ApiError& refusal) {
    return fail(refusal);
} catch (const FileChanged& change) {
    return reloadAfter(change);
} catch (const app::BadPicture& problem) {
    return fail({400, std::string("A picture cannot be used. ") + problem.what(), "invalid_image", "messages"});
} catch (const TooAmbiguous& ambiguity) {
    return fail({400, ambiguity.what(), "invalid_json_schema"});
} catch (const std::exception& failure) {
    return fail({500, failure.what()});
}

app::RunningModel* ApiReply::findModel() {
    app::Models& models = scheduler_.models();
    const auto& main = models.describe();
    isForGuest_ = !main || !ticket_->isFor(main->info);
    if (isForGuest_ && ticket_->path.empty())
        throw ApiError(503, "No model is loaded. Load one in Parlor, or name one that /v1/models lists.",
                       "model_unavailable", "model");
    try {
        return isForGuest_ ? models.guest(ticket_->path) : &models.wake();
    } catch (const app::NoRoomForGuest& error) {
        throw ApiError(503, error.what(), "insufficient_memory", "model");
    } catch (const std::exception& error) {
        spdlog::warn("{}", error.what());
        throw ApiError(503, fileChange_ + (fileChange_.empty() ? "" : " ") + error.what(), "model_unavailable",
                       "model");
    }
}

/// Keeps OpenAI's penalties over the whole reply and none of the prompt, as the reply grows.
void ApiReply::widenPenalties() {
    if (!ticket_->request.penalizesReplyAlone())
        return;
    sampling_.repeatLastN = session_->progress().replyTokens;
    session_->setSampling(sampling_);
}

/// The reply starts again, once, if its client has seen none of it.
ApiReply::State ApiReply::reloadAfter(const FileChanged& change) {
    spdlog::warn("{}", change.what());
    dropSession();
    if (isForGuest_)
        scheduler_.models().dropGuest();
    else
        scheduler_.models().sleep();
    if (hasGivenSome_ || !fileChange_.empty())
        return fail({503, change.what(), "model_unavailable", "model"});
    fileChange_ = change.what();
    return State::Going;
}

ApiReply::State ApiReply::fail(const ApiError& error) {
    ticket_->fail(error);
    dropSession();
    return State::Done;
}

void ApiReply::dropSession() {
    if (session_) {
        const ReplyProgress& progress = session_->progress();
        spdlog::info("An API request reused {} tokens, read {} and wrote {} at {:.1f} tokens/s", progress.reusedTokens,
                     progress.readTokens, progress.replyTokens, progress.decodeTokensPerSecond);
    }
    filter_.reset();
    session_.reset();
}

} // namespace parlor::server
