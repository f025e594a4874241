#include "engine/text/tools/syntax.h"

#include "engine/text/tokenizers/unicode.h"

#include <algorithm>

namespace parlor {
namespace {

using Arguments = ToolSyntax::Arguments;

constexpr ToolSyntax syntaxes[] = {
    // Muse Glimmer
    {.sign = "<atem:function_calls>",
     .open = "<atem:function_calls>",
     .close = "</atem:function_calls>",
     .beforeName = "\n<atem:invoke name=\"",
     .afterName = "\">\n",
     .afterArguments = "</atem:invoke>\n",
     .arguments = Arguments::Tagged,
     .beforeKey = "<atem:parameter name=\"",
     .afterKey = "\">",
     .afterValue = "</atem:parameter>\n",
     .isAddressed = true},
    // MiniCPM5
    {.sign = "<param name=",
     .open = "<function",
     .close = "</function>",
     .beforeName = " name=\"",
     .afterName = "\">",
     .arguments = Arguments::Tagged,
     .beforeKey = "<param name=\"",
     .afterKey = "\">",
     .afterValue = "</param>",
     .hasCdata = true},
    // OLMo 3
    {.sign = "<function_calls>",
     .open = "<function_calls>",
     .close = "</function_calls>",
     .afterName = "(",
     .afterArguments = ")",
     .arguments = Arguments::Keywords,
     .separator = "\n"},
    // Nemotron Nano 2
    {.sign = "<TOOLCALL>",
     .open = "<TOOLCALL>",
     .close = "</TOOLCALL>",
     .beforeName = R"({"name": ")",
     .afterName = R"(", "arguments": )",
     .afterArguments = "}",
     .listOpen = "[",
     .separator = ", ",
     .listClose = "]"},
    // Seed-OSS
    {.sign = "<seed:tool_call>",
     .open = "<seed:tool_call>",
     .close = "</seed:tool_call>",
     .beforeName = "\n<function=",
     .afterName = ">\n",
     .afterArguments = "</function>\n",
     .arguments = Arguments::Tagged,
     .beforeKey = "<parameter=",
     .afterKey = ">",
     .afterValue = "</parameter>\n",
     .mayLackOpen = true,
     .endsThinking = true},
    // Qwen3.5, Qwen3-Coder, Nemotron 3 and LFM3
    {.sign = "<function=",
     .open = "<tool_call>",
     .close = "</tool_call>",
     .beforeName = "\n<function=",
     .afterName = ">\n",
     .afterArguments = "</function>\n",
     .arguments = Arguments::Tagged,
     .beforeKey = "<parameter=",
     .afterKey = ">\n",
     .afterValue = "\n</parameter>\n",
     .mayLackOpen = true,
     .endsThinking = true},
    // Functionary 3.1
    {.sign = "<function=", .open = "<function=", .close = "</function>", .afterName = ">"},
    // GLM and Flint
    {.sign = "<arg_key>",
     .open = "<tool_call>",
     .close = "</tool_call>",
     .arguments = Arguments::Tagged,
     .beforeKey = "<arg_key>",
     .afterKey = "</arg_key><arg_value>",
     .afterValue = "</arg_value>",
     .endsThinking = true},
    // Apriel
    {.sign = "<tool_calls>[",
     .open = "<tool_calls>",
     .close = "</tool_calls>",
     .beforeName = R"({"name": ")",
     .afterName = R"(", "arguments": )",
     .afterArguments = "}",
     .listOpen = "[",
     .separator = ", ",
     .listClose = "]"},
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
     .quote = "<|\"|>",
     .turnEnd = "<turn|>\n",
     .turnStart = "<|turn>model\n",
     .endsThinking = true},
    // gpt-oss
    {.sign = "<|channel|>commentary",
     .open = "<|channel|>commentary to=functions.",
     .afterName = " <|constrain|>json<|message|>",
     .hasOneCall = true,
     .isChannel = true},
    // Mistral, from 2025 and before
    {.sign = "[ARGS]",
     .open = "[TOOL_CALLS]",
     .beforeId = "[CALL_ID]",
     .afterName = "[ARGS]",
     .hasShortIds = true,
     .endsThinking = true},
    {.sign = "[TOOL_CALLS]",
     .open = "[TOOL_CALLS]",
     .beforeName = R"({"name": ")",
     .afterName = R"(", "arguments": )",
     .afterArguments = "}",
     .listOpen = "[",
     .separator = ", ",
     .listClose = "]",
     .hasShortIds = true,
     .endsThinking = true},
    // Granite 3
    {.sign = "<|tool_call|>",
     .open = "<|tool_call|>",
     .otherOpen = "<tool_call>",
     .beforeName = R"({"name": ")",
     .afterName = R"(", "arguments": )",
     .afterArguments = "}",
     .listOpen = "[",
     .separator = ", ",
     .listClose = "]",
     .mayLackOpen = true},
    // LFM2
    {.sign = "List of tools: ",
     .open = "<|tool_call_start|>",
     .close = "<|tool_call_end|>",
     .afterName = "(",
     .afterArguments = ")",
     .arguments = Arguments::Keywords,
     .listOpen = "[",
     .separator = ", ",
     .listClose = "]"},
    // Llama 3
    {.sign = "Environment: ipython",
     .beforeName = R"({"name": ")",
     .afterName = R"(", "parameters": )",
     .afterArguments = "}",
     .hasOneCall = true,
     .mayLackOpen = true},
};

/// What every template of the family writes at the start of a call.
std::string startOfCall(const ToolSyntax& syntax, std::string_view name) {
    if (syntax.isChannel)
        return std::string("to=functions.").append(name);
    std::string start = std::string(syntax.open).append(syntax.listOpen);
    return withoutWhiteSpace(syntax.isObject() ? start + "{" : start.append(syntax.beforeName).append(name));
}

/// The spelling of the token that starts a piece of syntax; empty if there is none.
std::string_view tagStarting(std::string_view piece, const Tokenizer& tokenizer) {
    if (!piece.starts_with('<') && !piece.starts_with('['))
        return {};
    for (const std::size_t size : {piece.find(piece.front() == '<' ? '>' : ']') + 1, piece.find(' ')})
        if (const std::string_view tag = piece.substr(0, size); tag.size() > 1 && tokenizer.findStructural(tag))
            return tag;
    return {};
}

} // namespace

bool isShortId(std::string_view id) {
    return id.size() == shortIdSize && std::ranges::all_of(id, [](unsigned char c) {
               return (c >= '0' && c <= '9') || (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z');
           });
}

const ToolSyntax* toolSyntaxOf(std::string_view templateSource, std::string_view writtenCall, std::string_view name) {
    const auto has = [&](std::string_view text) { return templateSource.find(text) != std::string_view::npos; };
    const std::string call = withoutWhiteSpace(std::string(writtenCall));
    for (const ToolSyntax& syntax : syntaxes)
        if (has(syntax.sign) && has("tools") &&
            (call.empty() || call.find(startOfCall(syntax, name)) != std::string::npos))
            return &syntax;
    return nullptr;
}

const ToolSyntax& plainToolSyntax() {
    // Hermes's is the one that a model has most likely met. An untrained one often leaves out its tags.
    static const ToolSyntax plain = [] {
        ToolSyntax syntax = *std::ranges::find(syntaxes, "<tool_call>", &ToolSyntax::sign);
        syntax.mayLackOpen = true;
        return syntax;
    }();
    return plain;
}

std::string withTokensMarked(std::string_view piece, const Tokenizer& tokenizer) {
    std::string marked;
    while (!piece.empty()) {
        const std::string_view tag = tagStarting(piece, tokenizer);
        marked += tag.empty() ? std::string(1, piece.front()) : tokenStart + std::string(tag) + tokenEnd;
        piece.remove_prefix(std::max<std::size_t>(tag.size(), 1));
    }
    return marked;
}

std::string markedToken(Token token, const Tokenizer& tokenizer) {
    return tokenStart + std::string(tokenizer.spelling(token)) + tokenEnd;
}

void forEachRun(std::string_view markedText, const Tokenizer& tokenizer,
                const std::function<void(std::string_view)>& visitBytes, const std::function<void(Token)>& visitToken) {
    for (std::string_view rest = markedText; !rest.empty();) {
        const bool isTag = rest.starts_with(tokenStart);
        const std::size_t size =
            isTag ? std::min(rest.find(tokenEnd), rest.size() - 1) + 1 : std::min(rest.find(tokenStart), rest.size());
        if (const auto token = isTag ? tokenizer.find(rest.substr(1, size - 2)) : std::nullopt)
            visitToken(*token);
        else
            visitBytes(rest.substr(0, size));
        rest.remove_prefix(size);
    }
}

std::string_view trimmed(std::string_view text) {
    return withoutLeadingSpace(withoutTrailingSpace(text));
}

std::string withoutMarks(std::string_view text) {
    std::string plain(text);
    std::erase_if(plain, [](char byte) { return byte == tokenStart || byte == tokenEnd; });
    return plain;
}

std::string withoutWhiteSpace(std::string text) {
    std::erase_if(text, [](char byte) { return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n'; });
    return text;
}

} // namespace parlor
