#include "engine/text/tools/syntax.h"

namespace parlor {
namespace {

using Arguments = ToolSyntax::Arguments;

/// The first whose sign a template has is its syntax.
constexpr ToolSyntax syntaxes[] = {
    // Qwen3.5 and Qwen3-Coder
    {.sign = "<function=example_function_name>",
     .open = "<tool_call>",
     .close = "</tool_call>",
     .beforeName = "\n<function=",
     .afterName = ">\n",
     .afterArguments = "</function>\n",
     .arguments = Arguments::Tagged,
     .beforeKey = "<parameter=",
     .afterKey = ">\n",
     .afterValue = "\n</parameter>\n"},
    // GLM
    {.sign = "<arg_key>",
     .open = "<tool_call>",
     .close = "</tool_call>",
     .arguments = Arguments::Tagged,
     .beforeKey = "<arg_key>",
     .afterKey = "</arg_key><arg_value>",
     .afterValue = "</arg_value>"},
    // Qwen2.5, Qwen3, Granite 4, SmolLM3 and the Hermes fine-tunes
    {.sign = "<tool_call>",
     .open = "<tool_call>",
     .close = "</tool_call>",
     .beforeName = "\n{\"name\": \"",
     .afterName = R"(", "arguments": )",
     .afterArguments = "}\n"},
    // Gemma 4
    {.sign = "<|tool_call>",
     .open = "<|tool_call>",
     .close = "<tool_call|>",
     .beforeName = "call:",
     .arguments = Arguments::Quoted,
     .quote = "<|\"|>"},
    // gpt-oss
    {.sign = "<|channel|>commentary",
     .open = "<|channel|>commentary to=functions.",
     .afterName = " <|constrain|>json<|message|>",
     .hasOneCall = true,
     .isChannel = true},
    // Mistral, from 2025 and before
    {.sign = "[ARGS]", .open = "[TOOL_CALLS]", .afterName = "[ARGS]"},
    {.sign = "[TOOL_CALLS]",
     .open = "[TOOL_CALLS]",
     .beforeName = R"({"name": ")",
     .afterName = R"(", "arguments": )",
     .afterArguments = "}",
     .listOpen = "[",
     .listClose = "]",
     .hasShortIds = true},
    // Granite 3
    {.sign = "<|tool_call|>",
     .open = "<|tool_call|>",
     .beforeName = R"({"name": ")",
     .afterName = R"(", "arguments": )",
     .afterArguments = "}",
     .listOpen = "[",
     .listClose = "]"},
    // LFM2
    {.sign = "List of tools: ",
     .open = "<|tool_call_start|>",
     .close = "<|tool_call_end|>",
     .afterName = "(",
     .afterArguments = ")",
     .arguments = Arguments::Keywords,
     .listOpen = "[",
     .listClose = "]"},
    // Llama 3
    {.sign = "Environment: ipython",
     .beforeName = R"({"name": ")",
     .afterName = R"(", "parameters": )",
     .afterArguments = "}",
     .hasOneCall = true},
};

} // namespace

const ToolSyntax* toolSyntaxOf(std::string_view templateSource) {
    const auto has = [&](std::string_view text) { return templateSource.find(text) != std::string_view::npos; };
    for (const ToolSyntax& syntax : syntaxes)
        if (has(syntax.sign) && has("tools"))
            return &syntax;
    return nullptr;
}

std::string withTokensMarked(std::string_view piece, const Tokenizer& tokenizer) {
    std::string marked;
    while (!piece.empty()) {
        const std::size_t last = piece.starts_with('<')   ? piece.find('>')
                                 : piece.starts_with('[') ? piece.find(']')
                                                          : 0;
        const std::string_view tag = piece.substr(0, last + 1);
        const bool isToken = tag.size() > 1 && tokenizer.findStructural(tag);
        marked += isToken ? tokenStart + std::string(tag) + tokenEnd : std::string(1, piece.front());
        piece.remove_prefix(isToken ? tag.size() : 1);
    }
    return marked;
}

std::string withoutMarks(std::string_view text) {
    std::string plain(text);
    std::erase_if(plain, [](char byte) { return byte == tokenStart || byte == tokenEnd; });
    return plain;
}

} // namespace parlor
