#include "app/server/request.h"

#include <algorithm>

namespace parlor::server {

Sampling Request::samplingOver(Sampling usual) const {
    for (const auto member : givenReals)
        usual.*member = reply.sampling.*member;
    for (const auto member : givenCounts)
        usual.*member = reply.sampling.*member;
    if (reply.sampling.seed)
        usual.seed = reply.sampling.seed;
    return usual;
}

bool Request::penalizesReplyAlone() const {
    return (reply.sampling.presencePenalty != 0 || reply.sampling.frequencyPenalty != 0) &&
           std::ranges::count(givenCounts, &Sampling::repeatLastN) == 0;
}

} // namespace parlor::server
