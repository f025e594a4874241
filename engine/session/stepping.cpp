#include "engine/base/arithmetic.h"
#include "engine/session/session_state.h"

#include <algorithm>

namespace parlor {
namespace {

/// While a reply is being written, prompts get this part of a batch, so that its tokens still come steadily.
constexpr std::size_t slicesInBatch = 4;

/// The rows that each reply may have, given the tokens that each has yet to read. Short prompts go first, so that a
/// long one does not hold them up. They get at most half, and the rest goes to the others in their order.
std::vector<std::size_t> shareRows(std::span<const std::size_t> backlogs, std::size_t batch) {
    const bool isWriting = std::ranges::count(backlogs, 1U) > 0;
    const std::size_t all = isWriting ? divideUp(batch, slicesInBatch) : batch;
    std::size_t taken = 0;
    std::vector<std::size_t> rows(backlogs.size());
    for (std::size_t index = 0; index < rows.size(); ++index) {
        if (backlogs[index] <= 1)
            rows[index] = 1;
        else if (taken + backlogs[index] <= all / 2)
            taken += rows[index] = backlogs[index];
    }
    for (std::size_t index = 0; index < rows.size(); ++index)
        if (rows[index] == 0)
            taken += rows[index] = std::min(backlogs[index], all - taken);
    return rows;
}

/// A failure ends that session's reply alone.
template <class Action>
void attempt(SharedStep& step, const Action& action) {
    try {
        if (!step.error)
            action();
    } catch (const DeviceLost&) {
        throw;
    } catch (const std::exception&) {
        step.error = std::current_exception();
    }
}

} // namespace

Step Session::step(const std::stop_token& stop) {
    SharedStep own{this, stop};
    stepTogether({&own, 1});
    if (own.error)
        std::rethrow_exception(own.error);
    return std::move(own.made);
}

void Session::stepTogether(std::span<SharedStep> steps) try {
    if (steps.empty())
        return;
    const State& first = *steps.front().session->state_;
    const auto replyOf = [](const SharedStep& step) -> std::unique_ptr<Reply>& { return step.session->state_->reply; };
    const bool isAlone = steps.size() == 1;

    std::vector<std::size_t> backlogs;
    for (SharedStep& step : steps) {
        step.made = {};
        step.error = replyOf(step) ? nullptr : std::make_exception_ptr(Error("No reply is under way."));
        backlogs.push_back(replyOf(step) ? replyOf(step)->backlog() : 0);
    }
    const std::vector<std::size_t> rows = shareRows(backlogs, first.cache.options().batch);

    std::vector<Segment> segments;
    std::vector<SharedStep*> running;
    for (std::size_t index = 0; SharedStep & step : steps) {
        const Reply::Allowance allowance{isAlone ? SIZE_MAX : rows[index++], isAlone};
        attempt(step, [&] {
            if (const std::optional<Segment> segment = replyOf(step)->plan(step.stop, allowance)) {
                segments.push_back(*segment);
                running.push_back(&step);
            }
        });
    }

    bool hasRun = true;
    try {
        hasRun = segments.empty() || first.engine.run(segments, isAlone ? steps.front().stop : std::stop_token());
    } catch (const DeviceLost&) {
        throw;
    } catch (const std::exception&) {
        for (SharedStep* step : running)
            step->error = std::current_exception();
    }

    for (SharedStep& step : steps) {
        attempt(step, [&] { step.made = replyOf(step)->accept(hasRun); });
        if (step.error || step.made.stop)
            replyOf(step).reset();
    }
} catch (const DeviceLost& lost) {
    // No step has been accepted, so each is empty, and the next ones read their tokens again.
    for (const SharedStep& step : steps)
        if (step.error)
            step.session->state_->reply.reset();
    steps.front().session->state_->engine.leaveGpu(lost);
}

} // namespace parlor
