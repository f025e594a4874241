#pragma once

#include "engine/text/tokenizer.h"

namespace parlor {

/// What a family of models writes around its thinking, which ReplyParser drops.
struct ThinkingFrame {
    std::string_view familyToken;
    const char* beforeThinking;
    const char* afterThinking;
    const char* beforeAnswer = "";
};

inline ThinkingFrame thinkingFrameFor(const Tokenizer& tokenizer) {
    static constexpr ThinkingFrame frames[] = {
        {"<|channel|>", "<|channel|>analysis<|message|>", "<|end|><|start|>assistant", "<|channel|>final<|message|>"},
        {"<|channel>", "<|channel>thought\n", "<channel|>"},
        {"[THINK]", "[THINK]", "[/THINK]"},
        {"<seed:think>", "<seed:think>", "</seed:think>"},
        {"<|start_of_role|>", "<think>", "</think><response>"},
    };
    for (const ThinkingFrame& frame : frames)
        if (tokenizer.find(frame.familyToken))
            return frame;
    return {{}, "<think>\n", "\n</think>\n\n"};
}

} // namespace parlor
