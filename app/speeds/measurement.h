#pragma once

#include <filesystem>
#include <string>

namespace parlor::app {

/// The time that some tokens took.
struct Measurement {
    enum Kind { Reading, Writing, ReadingTrial, WritingTrial };

    Kind kind = Reading;
    int threads = 0;
    int tokens = 0;
    int depth = 0; ///< The tokens before them.
    double seconds = 0;
    std::filesystem::path model = {};
    std::string compute = {};
    bool wasCrowded = false; ///< Other programs took a good part of the cores.
};

} // namespace parlor::app
