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
        {"<|message|>", " to=self<|message|>", "<|eom|><|start|>assistant", " to=user<|message|>"},
        {"<|channel>", "<|channel>thought\n", "<channel|>"},
        {"[THINK]", "[THINK]", "[/THINK]"},
        {"<seed:think>", "<seed:think>", "</seed:think>"},
        {"<|observation|>", "<think>", "</think>"},
        {"<|tool_call_start|>", "<think>", "</think>"},
    };
    for (const ThinkingFrame& frame : frames)
        if (tokenizer.find(frame.familyToken))
            return frame;
    // Granite 3 spells its tags, and wraps its answer too. Granite 4 has tokens for them, and does not.
    if (tokenizer.find("<|start_of_role|>") && !tokenizer.find("<think>"))
        return {{}, "<think>", "</think><response>"};
    return {{}, "<think>\n", "\n</think>\n\n"};
}

} // namespace parlor
