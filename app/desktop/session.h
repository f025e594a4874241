#pragma once

#include <functional>

class QString;

/// What the window asks of the desktop that it is on.
namespace parlor::app {

class SystemTheme;

/// Logging out, shutting down and Ctrl+C then end the event loop, so that Parlor saves and erases as it does when it
/// quits. A second signal ends it at once. Where the system would not wait for the loop, `finish` does that work.
void quitWhenAsked(const std::function<void()>& finish);

/// Whether there is a GPU that is not emulated, and that Qt Quick can use.
bool canDrawWithGpu();

/// Does nothing on Windows, where the button on the taskbar flashes instead.
void showNotification(const QString& text);

/// Tells the theme of each change, for as long as it lives.
void followColorScheme(SystemTheme& theme);

/// Lets the window that is open already come to the front, which only the program that was just started may allow.
void yieldForeground();

} // namespace parlor::app
