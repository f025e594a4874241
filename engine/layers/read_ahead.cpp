#include "engine/layers/read_ahead.h"

#include <algorithm>

namespace parlor {

void ReadAhead::record(std::size_t layer, Clock::duration time) {
    times_.resize(std::max(times_.size(), layer + 1));
    if (!isTrial())
        times_[layer] = time;
    else if (times_[layer] != Clock::duration::zero())
        wins_ = std::max(0, wins_ + (time < times_[layer] ? 1 : -1));
    if (wins_ == winsToSwitch) {
        isNear_ = !isNear_;
        wins_ = 0;
    }
    // A win is followed up at once, since a reply may be short.
    turn_ = (turn_ + 1) % trialPeriod;
    if (turn_ == 0 && wins_ > 0)
        turn_ = trialPeriod - 2;
}

} // namespace parlor
