#include "engine/base/profile.h"

#include <utility>

namespace parlor {

void Profile::enter(std::string_view operation) {
    charge();
    running_.push_back(operation);
}

void Profile::leave() {
    charge();
    running_.pop_back();
}

const std::map<Profile::Name, Profile::Time>& Profile::times() {
    charge();
    return times_;
}

void Profile::charge() {
    const Clock::time_point now = Clock::now();
    Time& time = times_[{running_.empty() ? "other" : running_.front(), running_.size() < 2 ? "" : running_.back()}];
    time.total += now - charged_;
    time.parallel += std::exchange(parallel_, {});
    time.worked += Clock::duration(worked_.exchange(0));
    charged_ = Clock::now(); // The bookkeeping is no part of the pass.
}

} // namespace parlor
