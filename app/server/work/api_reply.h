#pragma once

#include "app/scheduler/models.h"
#include "app/server/work/dispatcher.h"
#include "app/server/work/reply_filter.h"

namespace parlor::server {

/// One of a request's replies, from its place among those that run to its end.
class ApiReply {
public:
    /// The first two must outlive it.
    ApiReply(Serving& serving, const app::Models& models, std::shared_ptr<Ticket> ticket, std::size_t choice);

    const Ticket& ticket() const { return *ticket_; }
    /// Set while it has a session.
    app::RunningModel* model() const { return model_; }
    /// It has ended or failed, or its client has left.
    bool isOver() const { return hasEnded_ || ticket_->stopToken().stop_requested(); }

    /// It may have to be called again, until model() is set. Returns false if it waits for memory, which later requests
    /// must then not take.
    bool start(app::RunningModel& model, bool speculate);
    SharedStep nextStep() const { return {session_.get(), ticket_->stopToken()}; }
    void accept(const Step& made);

    /// It will start again, once, if its client has seen none of it.
    void restart(const FileChanged& change);
    /// What became of the model's file, if it has been started again.
    const std::string& fileChange() const { return fileChange_; }

    void fail(const ApiError& error);
    void fail(const std::exception_ptr& error) { fail(apiErrorOf(error)); }
    /// Gives its session back.
    void letGo();

private:
    const Request& request() const { return ticket_->request; }
    /// Null if it has to wait, or needs none.
    std::shared_ptr<Session> startSession(app::RunningModel& model, ReplyOptions options, const ChatOptions& chat);
    void checkSize(int promptTokens) const;
    app::MemoryProbe memoryFor(const app::RunningModel& model) const;
    void answerCount(const app::RunningModel& model, int tokens);
    void widenPenalties();

    Serving& serving_;
    const app::Models& models_;
    std::shared_ptr<Ticket> ticket_;
    std::size_t choice_;
    std::optional<app::ApiCaches::Delay> delay_;
    app::RunningModel* model_ = nullptr;
    std::shared_ptr<Session> session_;
    std::unique_ptr<ReplyFilter> filter_; ///< Set while the session is.
    Sampling sampling_;
    bool hasGivenSome_ = false;
    bool hasEnded_ = false;
    std::string fileChange_;
};

} // namespace parlor::server
