#include "app/server/work/api_work.h"

#include "app/scheduler/guest_model.h"

#include <spdlog/spdlog.h>

#include <algorithm>

namespace parlor::server {

void ApiWork::enqueue(app::Scheduler& scheduler, const std::shared_ptr<Serving>& serving,
                      std::shared_ptr<Ticket> ticket) {
    const auto find = [&] {
        return dynamic_cast<ApiWork*>(
            scheduler.find([](const Task& task) { return dynamic_cast<const ApiWork*>(&task) != nullptr; }));
    };
    if (find() == nullptr)
        scheduler.add(std::make_unique<ApiWork>(scheduler, serving));
    // Counting takes a moment and no cache, so it waits for no place.
    if (ApiWork& work = *find(); ticket->request.job == Job::Counting)
        work.replies_.emplace_front(*serving, work.models_, std::move(ticket), 0);
    else
        work.waiting_.push_back({std::move(ticket)});
}

ApiWork::ApiWork(app::Scheduler& scheduler, std::shared_ptr<Serving> serving)
    : Task(app::Priority::Api), scheduler_(scheduler), models_(scheduler.models()), serving_(std::move(serving)) {}

ApiWork::State ApiWork::step() {
    dropFinished();
    admit();
    bool hasWorked = startSome() || isReplying() || !embeddings_.empty();

    // There are two at most: the main one, and the guest.
    std::vector<app::RunningModel*> running;
    for (const ApiReply& reply : replies_)
        if (reply.model() != nullptr && std::ranges::count(running, reply.model()) == 0)
            running.push_back(reply.model());
    for (app::RunningModel* model : running)
        if (isReplying(model))
            stepTogether(*model);
    if (!embeddings_.empty())
        embeddings_.front().step(models_, scheduler_.interruption());

    const std::size_t count = replies_.size();
    dropFinished();
    hasWorked |= replies_.size() < count;
    if (waiting_.empty() && replies_.empty() && embeddings_.empty())
        return State::Done;
    return hasWorked ? State::Going : State::Waiting;
}

void ApiWork::abandon() {
    for (ApiReply& reply : replies_)
        if (reply.model() != nullptr)
            reply.fail({503, "During the reply, the model was changed or unloaded, or the window needed the memory.",
                        "model_unavailable"});
    dropFinished();
    auto successor = std::make_unique<ApiWork>(scheduler_, serving_);
    successor->waiting_ = std::move(waiting_);
    successor->replies_ = std::move(replies_);
    successor->embeddings_ = std::move(embeddings_);
    scheduler_.add(std::move(successor));
}

bool ApiWork::isReplying(const app::RunningModel* model) const {
    return std::ranges::any_of(replies_, [&](const ApiReply& reply) {
        return reply.model() != nullptr && (model == nullptr || reply.model() == model);
    });
}

void ApiWork::dropFinished() {
    // A client may leave at any moment, so each is asked only once.
    for (auto reply = replies_.begin(); reply != replies_.end();) {
        const bool isOver = reply->isOver();
        if (isOver)
            reply->letGo();
        reply = isOver ? replies_.erase(reply) : std::next(reply);
    }
    embeddings_.remove_if([](const ApiEmbedding& embedding) { return embedding.isOver(); });
    std::erase_if(waiting_, [](const Waiting& waiting) { return waiting.ticket->stopToken().stop_requested(); });
}

void ApiWork::admit() {
    const auto parallel = static_cast<std::size_t>(serving_->parallel.load());
    while (!waiting_.empty() && replies_.size() + embeddings_.size() < parallel) {
        Waiting next = std::move(waiting_.front());
        waiting_.pop_front();
        if (next.ticket->request.isForEmbedder())
            embeddings_.emplace_back(next.ticket);
        else
            replies_.emplace_back(*serving_, models_, next.ticket, next.nextChoice);
        // A request for many replies lets others in between, unless the order is to be kept.
        if (++next.nextChoice < next.ticket->request.choices())
            waiting_.insert(parallel > 1 ? waiting_.end() : waiting_.begin(), std::move(next));
    }
}

bool ApiWork::startSome() {
    const auto isUnstarted = [](const ApiReply& reply) { return reply.model() == nullptr && !reply.isOver(); };
    // Background work gets no turn while requests keep coming, so the chats are saved and freed between their steps.
    if (app::ChatCaches* caches = models_.caches(); caches != nullptr && !caches->saveSome())
        return true;
    models_.freeHiddenChats();
    for (ApiReply& reply : replies_)
        if (isUnstarted(reply) && !start(reply))
            break;
    return false;
}

bool ApiWork::start(ApiReply& reply) try {
    app::RunningModel* model = findModel(reply);
    if (model == nullptr)
        return false;
    try {
        model->source().identities.checkNotReplaced();
    } catch (const FileChanged& change) {
        // The replies under way still have the old file.
        if (isReplying())
            return false;
        reply.restart(change);
        reload(*model, change);
        return reply.isOver() || start(reply);
    }
    return reply.start(*model, scheduler_.policy().speculate);
} catch (const std::exception&) {
    reply.fail(std::current_exception());
    return true;
}

app::RunningModel* ApiWork::findModel(const ApiReply& reply) {
    const Ticket& ticket = reply.ticket();
    const auto& main = models_.describe();
    const bool isForGuest = !main || !ticket.isFor(main->info);
    if (isForGuest && ticket.path.empty())
        throw noModel();
    // Waking may take the guest's memory, and a guest takes another's place.
    const bool isInTheWay = std::ranges::any_of(replies_, [&](const ApiReply& other) {
        return other.model() != nullptr && other.model() != models_.main() &&
               (isForGuest ? other.ticket().path != ticket.path : models_.isAsleep());
    });
    try {
        return isInTheWay ? nullptr : isForGuest ? models_.guest(ticket.path) : &models_.wake();
    } catch (const app::NoRoomForGuest&) {
        throw;
    } catch (const std::exception& error) {
        spdlog::warn("{}", error.what());
        const std::string& change = reply.fileChange();
        throw ApiError(503, change + (change.empty() ? "" : " ") + error.what(), "model_unavailable", "model");
    }
}

void ApiWork::stepTogether(app::RunningModel& model) {
    std::vector<ApiReply*> replies;
    std::vector<SharedStep> steps;
    for (ApiReply& reply : replies_) {
        if (reply.model() == &model) {
            replies.push_back(&reply);
            steps.push_back(reply.nextStep());
        }
    }
    Session::stepTogether(steps);
    {
        const std::scoped_lock lock(serving_->totalsMutex);
        ++serving_->totals.steps;
        serving_->totals.repliesInSteps += steps.size();
    }

    std::optional<FileChanged> change;
    for (std::size_t index = 0; index < steps.size(); ++index) {
        try {
            if (steps[index].error)
                std::rethrow_exception(steps[index].error);
            replies[index]->accept(steps[index].made);
        } catch (const FileChanged& thrown) {
            change = thrown;
        } catch (const std::exception&) {
            replies[index]->fail(std::current_exception());
        }
    }
    if (change)
        reload(model, *change);
}

void ApiWork::reload(const app::RunningModel& model, const FileChanged& change) {
    spdlog::warn("{}", change.what());
    // The guest goes with the main model.
    const bool isMain = &model == models_.main();
    for (ApiReply& reply : replies_)
        if (reply.model() == &model || (isMain && reply.model() != nullptr))
            reply.restart(change);
    if (isMain)
        models_.sleep();
    else
        models_.dropGuest();
}

} // namespace parlor::server
