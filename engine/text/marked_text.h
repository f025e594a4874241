#pragma once

#include <string>
#include <vector>

namespace parlor {

/// A run of a prompt's text, with where it came from.
struct TextRun {
    std::string text;
    /// True for what a user or a model wrote, where a control token's spelling stays text; false for a template's own.
    bool literal = false;
};

using MarkedText = std::vector<TextRun>;

} // namespace parlor
