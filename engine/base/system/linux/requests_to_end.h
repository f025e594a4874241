#pragma once

namespace parlor {

/// Returns a descriptor that becomes readable when the process is first asked to end, by SIGTERM, SIGINT or SIGHUP.
int watchRequestsToEnd();

} // namespace parlor
