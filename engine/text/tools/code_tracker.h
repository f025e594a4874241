#pragma once

#include <cstddef>
#include <string_view>

namespace parlor {

/// Follows a Markdown text as it comes, to tell whether its end lies in a fenced block or in inline code.
class CodeTracker {
public:
    void add(std::string_view text) {
        for (const char byte : text) {
            if (byte != run_.byte)
                endRun();
            if (byte == '`' || byte == '~')
                run_ = {byte, run_.size + 1};
            // So a stray backtick does not make code of all the rest.
            if (byte == '\n' && open_.size < shortestFence)
                open_ = {};
        }
    }

    bool isInCodeAfter(std::string_view text) const {
        CodeTracker later = *this;
        later.add(text);
        later.endRun();
        return later.open_.size > 0;
    }

private:
    struct Run {
        char byte = 0;
        std::size_t size = 0;
    };

    static constexpr std::size_t shortestFence = 3;

    void endRun() {
        if (open_.size == 0 && (run_.byte == '`' || run_.size >= shortestFence))
            open_ = run_;
        else if (run_.byte == open_.byte && run_.size >= open_.size)
            open_ = {};
        run_ = {};
    }

    Run run_;
    Run open_;
};

} // namespace parlor
