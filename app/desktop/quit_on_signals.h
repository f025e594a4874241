#pragma once

namespace parlor::app {

/// Logging out, shutting down and Ctrl+C then end the event loop, so that Parlor saves and erases as it does when it
/// quits. A second signal ends it at once.
void quitOnSignals();

} // namespace parlor::app
