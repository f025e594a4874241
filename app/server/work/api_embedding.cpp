#include "app/server/work/api_embedding.h"

#include "app/scheduler/guest_model.h"

#include <fmt/core.h>

#include <utility>

namespace parlor::server {
namespace {

/// About a batch of tokens.
constexpr std::size_t bytesInStep = 2048;

Embedder& embedderOf(const Ticket& ticket, app::Models& models) try {
    return models.embedder(ticket.path);
} catch (const app::NoRoomForGuest&) {
    throw;
} catch (const Error& error) {
    throw ApiError(503, error.what(), "model_unavailable", "model");
}

} // namespace

void ApiEmbedding::step(app::Models& models, const std::stop_token& interruption) try {
    std::stop_source stop;
    const std::stop_callback forWindow(interruption, [&] { stop.request_stop(); });
    const std::stop_callback forClient(ticket_->stopToken(), [&] { stop.request_stop(); });
    Embedder& embedder = embedderOf(*ticket_, models);
    ticket_->start({embedder.info().name});
    readSome(embedder, stop.get_token());

    const std::size_t texts = ticket_->request.texts.size();
    ticket_->noteReading(static_cast<int>(results_.size()), static_cast<int>(texts));
    hasEnded_ = results_.size() == texts;
    if (hasEnded_)
        ticket_->finish(std::move(results_));
} catch (const Cancelled&) { // NOLINT(bugprone-empty-catch): the next step tries again.
} catch (const FileChanged& change) {
    models.dropEmbedders();
    results_.clear();
    if (std::exchange(hasReloaded_, true))
        ticket_->fail({503, change.what(), "model_unavailable", "model"});
} catch (const std::exception&) {
    ticket_->fail(apiErrorOf(std::current_exception()));
}

void ApiEmbedding::readSome(Embedder& embedder, const std::stop_token& stop) {
    const Request& request = ticket_->request;
    const std::span<const std::string> left = std::span(request.texts).subspan(results_.size());
    std::size_t count = 0;
    // Even an empty text has its frame of tokens.
    for (std::size_t bytes = 0; count < left.size() && bytes < bytesInStep; ++count)
        bytes += request.query.size() + left[count].size() + 8;

    if (request.job == Job::Ranking) {
        for (const Relevance& relevance : embedder.rank(request.query, left.first(count), stop))
            results_.push_back({{relevance.logit}, relevance.tokens, relevance.isCut});
        return;
    }
    for (Embedding& embedding : embedder.embed(left.first(count), request.purpose, stop)) {
        if (embedding.isCut && !request.mayCutTexts)
            throw ApiError(400,
                           fmt::format("This model's maximum context length is {} tokens. However, 'input[{}]' has "
                                       "more. Split it, or send 'truncate' as true to have its end left out.",
                                       embedder.info().longestText, results_.size()),
                           "context_length_exceeded", "input");
        results_.push_back(std::move(embedding));
    }
}

} // namespace parlor::server
