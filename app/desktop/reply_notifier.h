#pragma once

class QWindow;

namespace parlor::app {

class EngineThread;

/// For as long as the window lives, tells the desktop when a long reply ends while the user is elsewhere.
void notifyOfLongReplies(const EngineThread& engine, QWindow& window);

} // namespace parlor::app
