#include "app/replies/gauges.h"

namespace parlor::app {
namespace {

constexpr double windowSeconds = 1;
constexpr double sampleSeconds = 0.5;

} // namespace

void Gauges::showProgress(const ReplyStats& stats, CacheFill fill) {
    stats_ = stats;
    fill_ = fill;
    if (stats.replyTokens > 0) {
        if (recent_.empty()) {
            clearSpeeds();
            sampled_ = stats;
        }
        sampleSpeed();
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
    if (stats.replyTokens == 0)
        clearSpeeds();
    recent_.clear();
    stats_ = {};
    tokensPerSecond_ = stats.tokensPerSecond();
    emit changed();
}

void Gauges::sampleSpeed() {
    const double seconds = stats_.replySeconds - sampled_.replySeconds;
    if (seconds < sampleSeconds)
        return;
    speeds_ << (stats_.replyTokens - sampled_.replyTokens) / seconds;
    if (speeds_.size() > mostSpeeds())
        speeds_.removeFirst();
    sampled_ = stats_;
    emit speedsChanged();
}

void Gauges::clearSpeeds() {
    speeds_.clear();
    emit speedsChanged();
}

void Gauges::showCache(CacheFill fill) {
    fill_ = fill;
    emit changed();
}

} // namespace parlor::app
