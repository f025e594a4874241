#pragma once

#include <memory>
#include <optional>
#include <string>

/// The terminal and the standard streams.
namespace parlor::cli {

/// Has the standard streams carry bytes as they are, and the terminal show them as UTF-8.
void prepareStreams();
/// Leaves the terminal as the shell had it. A signal's handler may call this.
void restoreTerminal();

void discardTypedInput();

/// Reads messages at a terminal, with editing and history. Enter sends; a line break that was pasted does not.
class LineEditor {
public:
    /// The lines of the help that tell of its keys.
    static const char* const keys;

    LineEditor();
    ~LineEditor();

    /// Nothing after Ctrl+D.
    std::optional<std::string> read();

private:
    struct State;

    std::unique_ptr<State> state_;
};

} // namespace parlor::cli
