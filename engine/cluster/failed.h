#pragma once

#include "engine/base/error.h"

namespace parlor::cluster {

/// A host cannot take part, or no longer does. The message names it.
class Failed : public Error {
public:
    using Error::Error;
};

} // namespace parlor::cluster
