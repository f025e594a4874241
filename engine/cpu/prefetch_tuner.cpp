#include "engine/cpu/prefetch_tuner.h"

#include <algorithm>

namespace parlor {

void PrefetchTuner::record(const void* layer, Clock::duration time) {
    Clock::duration& usual = times_[layer];
    if (!isTrial())
        usual = time;
    else if (usual != Clock::duration::zero())
        wins_ = std::max(0, wins_ + (time < usual ? 1 : -1));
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
