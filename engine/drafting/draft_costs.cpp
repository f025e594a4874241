#include "engine/drafting/draft_costs.h"

#include <algorithm>

namespace parlor {

void DraftMeter::note(std::size_t drafted, double seconds) {
    if (drafted == 0) {
        tokenSeconds_ = tokenSeconds_ > 0 ? tokenSeconds_ + (seconds - tokenSeconds_) / 4 : seconds;
    } else if (tokenSeconds_ > 0) {
        // The cap leaves the surest drafts worth trying, so an estimate from a busy moment is put right.
        const double check = std::clamp((seconds / tokenSeconds_ - 1) / static_cast<double>(drafted), 0.02, 0.75);
        measured_.check += (check - measured_.check) / 8;
    }
}

} // namespace parlor
