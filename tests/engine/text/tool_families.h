#pragma once

#include "engine/session/reply.h"
#include "engine/text/tools/toolbox.h"
#include "tests/engine/text/chat_support.h"

namespace parlor::test {

struct Family {
    const char* sign; ///< Null for the plain prompt.
    TinyModel::Options vocabulary;
    const char* generationPrompt = "";
};

inline const std::vector<std::string_view> qwenTags = {"<think>", "</think>", "<tool_call>", "</tool_call>"};
inline const std::map<QString, Family> families = {
    {"plain", {nullptr, {}}},
    {"Qwen3", {"<tool_call>", {.markers = qwenTags}}},
    {"Qwen3.5", {"<function=example_function_name>", {.markers = qwenTags}, "<think>\n"}},
    {"Qwen3-Coder", {"<function=example_function_name>", {.markers = qwenTags}}},
    {"GLM", {"<arg_key>", {.markers = qwenTags}, "<think>"}},
    {"Gemma", {"<|tool_call>", {.controls = {"<|channel>", "<channel|>", "<|tool_call>", "<tool_call|>", "<|\"|>"}}}},
    {"gpt-oss",
     {"<|channel|>commentary",
      {.controls = {"<|start|>", "<|channel|>", "<|message|>", "<|end|>", "<|constrain|>"}},
      "<|start|>assistant"}},
    {"Mistral", {"[ARGS]", {.controls = {"[THINK]", "[/THINK]", "[TOOL_CALLS]", "[CALL_ID]", "[ARGS]"}}}},
    {"Granite", {"<|tool_call|>", {.controls = {"<|tool_call|>"}}}},
    {"LFM2",
     {"List of tools: ",
      {.controls = {"<|tool_call_start|>", "<|tool_call_end|>"}, .markers = {"<think>", "</think>"}}}},
    {"OLMo", {"<function_calls>", {.markers = {"<function_calls>", "</function_calls>"}}}},
    {"MiniCPM",
     {"<param name=", {.controls = {"<function", "</function>", "<param", "</param>", "<think>", "</think>"}}}},
    {"Muse", {"<atem:function_calls>", {.controls = {"<|start|>", "<|message|>", "<|eom|>"}}, "<|start|>assistant"}},
    {"Llama", {"Environment: ipython", {.controls = {"<|python_tag|>"}}}},
};

/// The text is a token for each byte, but for those that it names in «guillemets».
inline std::vector<Token> tokensOf(QString text, const Tokenizer& tokenizer) {
    MarkedText runs;
    for (const QString& part : text.replace(u'»', u'«').split(u'«'))
        runs.push_back({part.toStdString(), runs.size() % 2 == 0});
    return tokenizer.encode(runs);
}

/// A reply of one family's, whose calls are read and guarded.
struct GuardedReply {
    GuardedReply(const Family& family, const ToolOptions& tools) : model(family.vocabulary) {
        prompt.tokens = model.tokenizer.encode(MarkedText{{family.generationPrompt}});
        prompt.toolbox = std::make_shared<const Toolbox>(
            family.sign != nullptr ? *toolSyntaxOf(std::string("tools ") + family.sign) : plainToolSyntax(), tools);
        terms.text.emplace(model.tokenizer, &prompt);
        terms.guard = std::make_unique<CallGuard>(model.tokenizer, prompt.toolbox, vocabulary);
    }

    /// Takes the tokens whatever the guard says. Returns how many came before the first that it refused.
    std::size_t write(std::span<const Token> tokens) {
        std::size_t allowed = tokens.size();
        for (std::size_t index = 0; index < tokens.size(); ++index) {
            allowed = terms.guard->allows(tokens[index]) ? allowed : std::min(allowed, index);
            terms.add(tokens[index], step);
        }
        return allowed;
    }

    /// Returns whether the guard allowed the end.
    bool end() {
        const bool mayEnd = terms.guard->allows(model.tokenizer.eos().value_or(0));
        step.stop = StopReason::End;
        if (terms.text)
            terms.text->finish(step);
        return mayEnd;
    }

    TinyModel model;
    ChatPrompt prompt;
    std::optional<SortedVocabulary> vocabulary;
    ReplyTerms terms;
    Step step;
};

} // namespace parlor::test
