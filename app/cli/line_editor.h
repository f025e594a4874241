#pragma once

#include <histedit.h>

#include <memory>
#include <optional>
#include <string>

namespace parlor::cli {

/// Reads messages at a terminal, with editing and history. Enter sends; a line break that was pasted does not.
class LineEditor {
public:
    LineEditor();

    /// Nothing after Ctrl+D.
    std::optional<std::string> read();

private:
    std::unique_ptr<History, void (*)(History*)> history_{history_init(), history_end};
    std::unique_ptr<EditLine, void (*)(EditLine*)> editor_{nullptr, el_end};
};

} // namespace parlor::cli
