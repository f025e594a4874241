#pragma once

#include "app/scheduler/reply_task.h"
#include "app/scheduler/scheduler.h"
#include "app/server/dispatcher.h"
#include "app/server/reply_filter.h"

namespace parlor::server {

/// The reply to one of the API's requests. It chooses its model only when its turn comes.
class ApiReply final : public app::ReplyTask {
public:
    ApiReply(app::Scheduler& scheduler, std::shared_ptr<const ServingOptions> options, std::shared_ptr<Ticket> ticket);

    bool isWanted() const override { return !stop_.stop_requested(); }
    bool outlivesModel() const override { return session_ == nullptr; }
    void abandon() override;

private:
    State start() override;
    State accept(const Step& made, double seconds) override;
    State recover(const std::exception_ptr& error) override;

    /// Null while it loads.
    app::RunningModel* findModel();
    void widenPenalties();
    State reloadAfter(const FileChanged& change);
    State fail(const ApiError& error);
    void dropSession();

    app::Scheduler& scheduler_;
    std::shared_ptr<const ServingOptions> options_;
    std::shared_ptr<Ticket> ticket_;
    bool isForGuest_ = false;
    std::unique_ptr<ReplyFilter> filter_; ///< Set while the session is.
    Sampling sampling_;
    bool hasGivenSome_ = false;
    std::string fileChange_; ///< What became of the model's file, if the reply has been started again.
};

} // namespace parlor::server
