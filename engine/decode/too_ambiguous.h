#pragma once

#include "engine/base/error.h"

namespace parlor {

/// Thrown by a step, where following a reply's schema would hold everything else up.
class TooAmbiguous : public Error {
public:
    TooAmbiguous() : Error("The schema is too ambiguous to enforce. Make its alternatives differ sooner.") {}
};

} // namespace parlor
