#include "app/conversation/gauges.h"

namespace parlor::app {
namespace {

constexpr double windowSeconds = 1;

} // namespace

void Gauges::showProgress(const ReplyStats& stats, CacheFill fill) {
    stats_ = stats;
    fill_ = fill;
    if (stats.replyTokens > 0) {
        recent_.push_back(stats);
        while (recent_.size() > 2 && stats.replySeconds - recent_[1].replySeconds >= windowSeconds)
            recent_.pop_front();
        const ReplyStats& oldest = recent_.front();
        const double seconds = stats.replySeconds - oldest.replySeconds;
        tokensPerSecond_ = seconds > 0 ? (stats.replyTokens - oldest.replyTokens) / seconds : stats.tokensPerSecond();
    }
    emit changed();
}

void Gauges::showResult(const ReplyStats& stats) {
    recent_.clear();
    stats_ = {};
    tokensPerSecond_ = stats.tokensPerSecond();
    emit changed();
}

void Gauges::showCache(CacheFill fill) {
    fill_ = fill;
    emit changed();
}

} // namespace parlor::app
