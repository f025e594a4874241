#pragma once

namespace parlor::app {

/// Chooses the renderer, the font and the window's icon. Call before any window is made.
void setUpGraphics();

} // namespace parlor::app
