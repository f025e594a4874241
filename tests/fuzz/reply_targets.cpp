#include "engine/base/fail.h"
#include "engine/decode/constraint.h"
#include "engine/session/reply_text.h"
#include "engine/text/tools/toolbox.h"
#include "tests/engine/text/chat_support.h"
#include "tests/fuzz/target.h"
#include "tests/fuzz/text_use.h"

#include <random>

namespace parlor::fuzz {
namespace {

using Json = nlohmann::ordered_json;

constexpr Token firstByteToken = 3;

const Tokenizer& withoutTags() {
    static const test::TinyModel model({});
    return model.tokenizer;
}

const Tokenizer& withTags() {
    static const test::TinyModel model(
        {.controls = {"<|start|>", "<|channel|>", "<|message|>", "<|end|>", "<|constrain|>", "<|channel>", "<channel|>",
                      "<|tool_call>", "<tool_call|>", "<|\"|>", "[TOOL_CALLS]", "[ARGS]", "[THINK]", "[/THINK]",
                      "<|tool_call|>", "<|tool_call_start|>", "<|tool_call_end|>", "<|start_of_role|>"},
         .markers = {"<think>", "</think>", "<tool_call>", "</tool_call>", "<arg_key>", "</arg_key>", "<arg_value>",
                     "</arg_value>"}});
    return model.tokenizer;
}

/// Offers the function "note" in the syntax of the family that has this sign. Null for no family.
std::shared_ptr<const Toolbox> toolboxFor(std::string_view sign, std::string_view parameters, bool isStrict) {
    const ToolSyntax* syntax = toolSyntaxOf(std::string(sign) + " tools");
    const std::string definitions =
        fmt::format(R"([{{"function": {{"name": "note", "strict": {}, "parameters": {}}}}}])", isStrict, parameters);
    return syntax ? std::make_shared<const Toolbox>(*syntax, ToolOptions{.definitions = definitions, .required = true})
                  : nullptr;
}

/// Returns whether the reply had thinking or a call.
bool readReply(const Tokenizer& vocabulary, const ChatPrompt& prompt, std::span<const Token> tokens) {
    ReplyText text(vocabulary, &prompt);
    Step step;
    for (const Token token : tokens) {
        if (text.add(token, step))
            break;
        for (const ToolCall& call : text.pendingCalls())
            require(isUtf8(call.name) && isUtf8(call.arguments), "a pending call is UTF-8");
    }
    text.endOfThinking(vocabulary);
    step.stop = StopReason::End;
    text.finish(step);
    require(isUtf8(step.text) && isUtf8(step.thinking), "a reply is UTF-8");
    for (const ToolCall& call : step.toolCalls)
        require(isUtf8(call.name) && Json::parse(call.arguments).is_object(), "a call has a name and an object");
    return !step.thinking.empty() || !step.toolCalls.empty();
}

std::vector<Token> tokensOf(const Tokenizer& vocabulary, std::string_view text) {
    if (isUtf8(text))
        return vocabulary.encode(MarkedText{{std::string(text)}});
    std::vector<Token> tokens;
    for (const unsigned char byte : text)
        tokens.push_back(firstByteToken + byte);
    return tokens;
}

/// A family's sign, a reply, its tool's parameters, and the generation prompt.
void runReply(std::string_view input) {
    const std::string_view sign = takeSection(input);
    const std::string_view text = takeSection(input);
    ChatPrompt prompt;
    prompt.toolbox = toolboxFor(sign, takeSection(input), false);
    prompt.endTexts = {"<|im_end|>"};
    bool isParsed = false;
    for (const Tokenizer* vocabulary : {&withoutTags(), &withTags()}) {
        prompt.tokens = tokensOf(*vocabulary, input);
        isParsed |= readReply(*vocabulary, prompt, tokensOf(*vocabulary, text));
    }
    if (!isParsed)
        fail("The reply is plain text.");
}

constexpr std::string_view noteParameters =
    R"({"properties": {"a": {"type": "string"}, "n": {"anyOf": [{"$ref": "#/$defs/n"}, {"enum": [null]}]},)"
    R"( "l": {"type": "array"}}, "required": ["a"], "$defs": {"n": {"type": "integer"}}})";

/// Each family's sign, and a reply of its own.
constexpr std::pair<std::string_view, std::string_view> calls[] = {
    {"<tool_call>", R"(Hi <tool_call>{"name": "note", "arguments": {"a": "\u00e9\n", "l": [1.5, true]}}</tool_call>)"},
    {"<function=example_function_name>", "<tool_call>\n<function=note>\n<parameter=a>\n12\n</"
                                         "parameter>\n<parameter=n>\n2\n</parameter>\n</function>\n</tool_call>"},
    {"<arg_key>", "<tool_call>note<arg_key>l</arg_key><arg_value>[1, {}]</arg_value></tool_call>"},
    {"<|tool_call>", R"(<|tool_call>call:note{a:<|"|>é<|"|>,n:2,l:[<|"|>a<|"|>,true]}<tool_call|>)"},
    {"<|channel|>commentary", R"(<|channel|>commentary to=functions.note <|constrain|>json<|message|>{"a": "b"})"},
    {"[ARGS]", R"([TOOL_CALLS]note[ARGS]{"a": "b"}[TOOL_CALLS]note[ARGS]{})"},
    {"[TOOL_CALLS]", R"([TOOL_CALLS][{"name": "note", "arguments": "{}"}, {"name": "note"}])"},
    {"<|tool_call|>", R"(<|tool_call|>[{"name": "note", "arguments": {"n": -1e5}}])"},
    {"List of tools: ", R"(<|tool_call_start|>[note(a='\'', l=[None, True]), note()]<|tool_call_end|>)"},
    {"Environment: ipython", R"({"name": "note", "parameters": {"a": "b"}})"},
};

Inputs replySeeds() {
    Inputs seeds{joinSections({"", "Hm.\n</think>\n\n Yes.<|im_end|>", ""}) + "assistant\n<think>\n"};
    for (const char* thought :
         {"<think>\nHm.</think><response>Yes.</response>", "[THINK]Hm.[/THINK]東京",
          "<|channel>thought\nHm.<channel|>Yes.",
          "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>Yes."})
        seeds.push_back(joinSections({"", thought}));
    for (const auto& [sign, text] : calls)
        seeds.push_back(joinSections({sign, text, noteParameters}));
    return seeds;
}

/// The tokens of a random walk through a grammar, which tends to close what it opens.
std::vector<Token> wander(Constraint& constraint, const Tokenizer& vocabulary, std::size_t seed) {
    std::minstd_rand random(seed);
    std::vector<Token> tokens;
    while (!constraint.isComplete() && tokens.size() < 80) {
        const std::size_t start = random() % 2 == 0 ? firstByteToken + "\"\",]}{[<"[random() % 8] : random();
        std::optional<Token> next;
        for (std::size_t tried = 0; !next && tried < vocabulary.size(); ++tried)
            if (const auto token = static_cast<Token>((start + tried) % vocabulary.size()); constraint.allows(token))
                next = token;
        require(next.has_value(), "whatever has been begun can go on");
        constraint.advance(tokens.emplace_back(next.value_or(0)));
    }
    constraint.mask(std::vector<float>(vocabulary.size()));
    return tokens;
}

/// A schema. With a family's sign it is a tool's parameters, and strict unless more follows.
void runSchema(std::string_view input) {
    static const SortedVocabulary sorted[] = {SortedVocabulary(withoutTags()), SortedVocabulary(withTags())};
    const std::size_t seed = std::hash<std::string_view>()(input);
    const std::string_view document = takeSection(input);
    const std::string_view sign = takeSection(input);
    ChatPrompt prompt;
    prompt.toolbox = toolboxFor(sign, document, input.empty());
    const bool hasTags = prompt.toolbox && document.size() % 2 == 0;
    const Tokenizer& vocabulary = hasTags ? withTags() : withoutTags();
    auto grammar = replyGrammar(vocabulary, prompt, prompt.toolbox ? "" : document);
    if (!grammar)
        fail("There is nothing to enforce.");

    Constraint constraint(vocabulary, sorted[hasTags ? 1 : 0], std::move(*grammar));
    const std::vector<Token> tokens = wander(constraint, vocabulary, seed);
    readReply(vocabulary, prompt, tokens);
    std::string text;
    for (const Token token : tokens)
        text += vocabulary.bytes(token);
    require(prompt.toolbox || !constraint.isComplete() || Json::accept(text), "a whole answer is JSON");
}

Inputs schemaSeeds() {
    Inputs seeds{
        R"({"type": "array", "items": {"type": "string", "minLength": 3, "maxLength": 12}, "minItems": 2, "maxItems": 5})",
        R"({"type": "number", "exclusiveMinimum": -0.25, "maximum": 1200.5})",
        R"({"type": ["integer", "null"], "minimum": 10, "exclusiveMaximum": 99, "multipleOf": 1})",
        R"({"type": "string", "pattern": "^(?:[A-Z]{2}|[^\\w\\u00e9-]+?)-\\d{1,3}.\\x41\\S*$"})",
        R"({"properties": {"day": {"format": "date-time"}, "host": {"format": "email"}}, "required": ["day"]})",
        R"({"oneOf": [{"type": "object", "properties": {"k": {"const": 1}}, "required": ["k"]}, {"type": "object", "properties": {"k": {"const": "b"}}}]})",
        R"({"type": "array", "prefixItems": [{"type": "boolean"}, true], "items": false})",
        R"({"$ref": "#/$defs/t", "$defs": {"t": {"anyOf": [{"type": "null"}, {"items": {"$ref": "#/$defs/t"}}]}}})",
        R"({"type": "object", "propertyNames": {"maxLength": 2}, "additionalProperties": {}, "maxProperties": 3})",
        R"({"allOf": [{"enum": ["小説", "a \"b\"", null, {"a": [1]}, 7]}, {"maxLength": 2, "minimum": 3}]})",
        joinSections({R"({"not": {}, "properties": {"a": {"pattern": "("}}})", "<tool_call>", "lax"})};
    for (const auto& [sign, text] : calls)
        for (const char* padding : {"", " "})
            seeds.push_back(joinSections({std::string(noteParameters) + padding, sign}));
    return seeds;
}

} // namespace

const Target reply{"reply", runReply, replySeeds};
const Target schema{"schema", runSchema, schemaSeeds};

} // namespace parlor::fuzz
