#pragma once

#include "app/inference/requests.h"

namespace parlor::app {

class EngineWorker;

/// One reply. It signals a token() for each step, and one replyFinished() however it ends.
class ReplyJob final : public Job {
public:
    ReplyJob(EngineWorker& worker, RequestId id, ReplyRequest request);

    RequestId id() const { return id_; }
    void setSampling(const Sampling& sampling);
    void endThinking();

    bool step() override;
    void abandon() override { finish(StopReason::Stopped); }

private:
    using Clock = std::chrono::steady_clock;

    ReplyOpening start();
    Step stepSession();
    std::optional<StopReason> advance();
    void finish(std::optional<StopReason> reason, const QString& error = {});

    EngineWorker& worker_;
    RequestId id_;
    ReplyRequest request_;
    std::shared_ptr<Session> session_; ///< Null until it has started.
    Clock::time_point startTime_;
    Clock::time_point firstTokenTime_;
    ReplyStats stats_;
    Measurement plainSteps_; ///< The decoding steps that had nothing to do with a draft.
};

} // namespace parlor::app
