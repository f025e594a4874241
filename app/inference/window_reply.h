#pragma once

#include "app/inference/requests.h"
#include "app/scheduler/reply_task.h"
#include "app/speeds/measurement.h"

namespace parlor::app {

class WindowTasks;

/// A reply in the window. It signals a token() for each step, and one replyFinished() however it ends.
class WindowReply final : public ReplyTask {
public:
    WindowReply(WindowTasks& window, RequestId id, ReplyRequest request);

    RequestId id() const { return id_; }
    void setSampling(const Sampling& sampling);
    void endThinking();

    bool isWanted() const override { return !stop_.stop_requested(); }
    void abandon() override { finish(StopReason::Stopped); }

private:
    using Clock = std::chrono::steady_clock;

    State start() override;
    State accept(const Step& made, double seconds) override;
    State recover(const std::exception_ptr& error) override;

    void measure(const Step& made, double seconds);
    void announce(const Step& made, std::optional<ReplyOpening> opening = {});
    State finish(std::optional<StopReason> reason, const QString& error = {});

    WindowTasks& window_;
    RequestId id_;
    ReplyRequest request_;
    Clock::time_point startTime_;
    Clock::time_point firstTokenTime_;
    // These three are as of the step before.
    ReplyStats stats_;
    int depth_ = 0;
    int draftedOrAccepted_ = 0;
    Measurement plainSteps_; ///< The decoding steps that had nothing to do with a draft.
};

} // namespace parlor::app
