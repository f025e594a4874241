#include "engine/text/chat_format.h"

#include "engine/base/fail.h"
#include "engine/text/jinja/json.h"
#include "engine/text/jinja/template.h"
#include "engine/text/prompt_layout.h"
#include "engine/text/template_source.h"
#include "engine/text/tools/tool_turns.h"
#include "engine/text/tools/toolbox.h"
#include "engine/text/turns.h"

#include <algorithm>

namespace parlor {
namespace {

using jinja::Entries;
using jinja::Items;
using jinja::Text;
using jinja::Value;

/// The variables by which templates switch thinking, most usual first.
constexpr const char* thinkingSwitches[] = {"enable_thinking", "thinking"};

bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

std::string_view withoutBom(std::string_view source) {
    return source.substr(source.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

/// A plain word counts as the template's own, so that '<|' + role + '|>' makes a control token.
Text roleText(std::string_view role) {
    const bool isPlain = std::ranges::all_of(role, [](char c) { return (c >= 'a' && c <= 'z') || c == '_'; });
    return Text(role, isPlain ? jinja::fromTemplate : jinja::fromOutside);
}

Value chunk(std::string_view type, const Text& text) {
    return Value(Entries{{Text("type"), Text(type)}, {Text(type), text}});
}

Value toValue(const ToolCall& call) {
    const Entries function = {
        {Text("name"), Text(call.name, jinja::fromOutside)},
        {Text("arguments"), jinja::parseJson(call.arguments, jinja::fromOutside, "A call's arguments")}};
    return Value(Entries{{Text("id"), Text(call.id, jinja::fromOutside)},
                         {Text("type"), Text("function")},
                         {Text("function"), Value(function)}});
}

Value toValue(const Turn& turn, bool takesChunks) {
    Entries entries = {{Text("role"), roleText(turn.role)}, {Text("content"), turn.content}};
    if (!turn.thinking.empty() && takesChunks) {
        entries.back().second = Items{chunk("thinking", turn.thinking), chunk("text", turn.content)};
    } else if (!turn.thinking.empty()) {
        const Value thinking = turn.thinking;
        entries.emplace(entries.begin(), Text("thinking"), thinking);
        entries.emplace_back(Text("reasoning"), thinking);
        entries.emplace_back(Text("reasoning_content"), thinking);
    }
    Items calls;
    for (const ToolCall& call : turn.toolCalls)
        calls.push_back(toValue(call));
    if (!calls.empty())
        entries.emplace_back(Text("tool_calls"), std::move(calls));
    if (!turn.toolCallId.empty())
        entries.emplace_back(Text("tool_call_id"), Text(turn.toolCallId, jinja::fromOutside));
    return Value(std::move(entries));
}

/// Published templates look through all the messages, or copy all their text, for each message.
jinja::Limits limitsFor(std::span<const Turn> turns) {
    std::size_t bytes = 0;
    for (const Turn& turn : turns)
        bytes += turn.content.size() + turn.thinking.size();
    jinja::Limits limits;
    limits.steps += 16 * bytes + turns.size() * (32 * turns.size() + bytes / 4);
    limits.textBytes += 8 * bytes;
    limits.memory += 64 * bytes;
    return limits;
}

/// Tokenising takes far more time and memory for a byte than rendering does.
void checkLength(const Text& prompt, std::span<const Message> messages, const TemplateOptions& options) {
    std::size_t given = options.variables.size() + options.tools.definitions.size();
    for (const Message& message : messages) {
        given += 128 + message.content.size() + message.thinking.size();
        for (const ToolCall& call : message.toolCalls)
            given += 128 + call.name.size() + call.arguments.size();
    }
    if (prompt.size() > 1'000'000 + 8 * given)
        fail("The chat template makes a prompt of {} bytes, which is far longer than the conversation.", prompt.size());
}

/// Whether the text of a user's or a system message is nowhere in the output.
bool losesText(const Text& output, std::span<const Turn> turns, std::size_t messageCount) {
    std::vector<bool> isShown(messageCount);
    for (const Text::Mark& mark : output.marks())
        if (mark.origin >= 0)
            isShown[mark.origin] = true;
    return std::ranges::any_of(turns, [&](const Turn& turn) {
        return turn.role != "assistant" && !turn.content.empty() && !isShown[turn.content.marks().front().origin];
    });
}

} // namespace

struct ChatFormat::Parts {
    Parts(std::string_view source, const SpecialTokens& tokens, std::string fallback)
        : chatTemplate(withoutBom(source)), fallbackName(std::move(fallback)), isChatMl(contains(source, "<|im_end|>")),
          takesChunks(contains(source, "[THINK]") && contains(source, "'thinking'")), toolSyntax(toolSyntaxOf(source)),
          rendersCalls(contains(source, "tool_calls")) {
        for (const auto& [name, spelling] : tokens)
            defaults[name] = Text(spelling);
        defaults["tools"] = defaults["documents"] = nullptr;
        for (const char* name : thinkingSwitches)
            if (thinkingSwitch.empty() && contains(source, name) && differsFromOff(name, true))
                thinkingSwitch = name;
        thinksByDefault = !thinkingSwitch.empty() && differsFromOff(thinkingSwitch, std::nullopt);
    }

    bool differsFromOff(const std::string& variable, std::optional<bool> value) const try {
        const Turn turns[] = {{"user", Text("Hello")}};
        jinja::Variables other = defaults;
        jinja::Variables off = defaults;
        if (value)
            other[variable] = *value;
        off[variable] = false;
        return render(turns, other, {}).view() != render(turns, off, {}).view();
    } catch (const Error&) {
        return false; // The first real conversation reports it.
    }

    const ToolSyntax& requireToolSyntax() const {
        if (toolSyntax == nullptr)
            fail("This model's chat template has no tools, or none in a form that Parlor can read.");
        return *toolSyntax;
    }

    std::shared_ptr<const Toolbox> toolboxFor(const ToolOptions& tools) const {
        return tools.definitions.empty() ? nullptr : std::make_shared<const Toolbox>(requireToolSyntax(), tools);
    }

    Arrangement asGiven(std::span<const Message> messages) const {
        Arrangement given = arrangeAsGiven(messages);
        if (std::ranges::any_of(messages, [](const Message& message) { return !message.toolCalls.empty(); }))
            adaptToolTurns(given.turns, requireToolSyntax(), rendersCalls);
        return given;
    }

    jinja::Variables variablesFor(const TemplateOptions& options, const Toolbox* toolbox) const {
        jinja::Variables variables = defaults;
        if (!options.variables.empty()) {
            const Value given =
                jinja::parseJson(options.variables, jinja::fromOutside, "The text of the template's variables");
            if (!given.isDict())
                fail(R"(The template's variables must be a JSON object, such as {{"reasoning_effort": "low"}}.)");
            for (const auto& [name, value] : given.entries()) {
                const bool spellsToken = name.view().ends_with("_token") && value.isString();
                variables[std::string(name.view())] = spellsToken ? Text(value.view()) : value;
            }
        }
        if (options.thinking && !thinkingSwitch.empty())
            variables[thinkingSwitch] = *options.thinking;
        if (toolbox != nullptr)
            variables["tools"] = jinja::fromJson(toolbox->definitions, jinja::fromOutside);
        return variables;
    }

    Text render(std::span<const Turn> turns, jinja::Variables variables, Time now, bool startsReply = true) const {
        if (turns.empty())
            fail("The conversation has no messages.");
        Items messages;
        for (const Turn& turn : turns)
            messages.push_back(toValue(turn, takesChunks));
        variables["messages"] = std::move(messages);
        variables["add_generation_prompt"] = startsReply;
        return chatTemplate.render(variables, now, limitsFor(turns));
    }

    /// Empty if the template refuses the turns.
    std::optional<Text> tryRender(std::span<const Turn> turns, const jinja::Variables& variables, Time now,
                                  bool startsReply = true) const try {
        return render(turns, variables, now, startsReply);
    } catch (const jinja::Runaway&) {
        throw;
    } catch (const Error&) {
        return std::nullopt;
    }

    /// Whether the template would lose a turn whatever its text. It may well consume one, as SmolLM3's does "/think".
    bool ignoresTurn(std::vector<Turn> turns, const jinja::Variables& variables, Time now) const {
        for (std::size_t index = 0; index < turns.size(); ++index)
            if (!turns[index].content.empty())
                turns[index].content = Text("Hello", static_cast<jinja::Origin>(index));
        const auto output = tryRender(turns, variables, now);
        return output && losesText(*output, turns, turns.size());
    }

    /// The first arrangement that the template takes whole, with its text; failing that, the conversation as given.
    std::pair<Arrangement, Text> arrange(std::span<const Message> messages, const jinja::Variables& variables,
                                         Time now) const {
        Arrangement arrangement = asGiven(messages);
        for (int attempt = 0; attempt < 3 && !messages.empty(); ++attempt) {
            if (attempt > 0)
                arrangement = attempt == 1 ? alternateRoles(arrangement) : foldSystemPrompt(std::move(arrangement));
            auto text = tryRender(arrangement.turns, variables, now);
            if (text && !(losesText(*text, arrangement.turns, messages.size()) &&
                          ignoresTurn(arrangement.turns, variables, now)))
                return {std::move(arrangement), std::move(*text)};
        }
        arrangement = asGiven(messages);
        Text text = render(arrangement.turns, variables, now);
        arrangement.notices.emplace_back("The chat template leaves out some of the messages.");
        return {std::move(arrangement), std::move(text)};
    }

    jinja::Template chatTemplate;
    std::string fallbackName; ///< Empty unless it stands in for a template that the model lacks.
    bool isChatMl;
    bool takesChunks; ///< Mistral's templates read thinking from a list in the message's content.
    const ToolSyntax* toolSyntax;
    bool rendersCalls;
    jinja::Variables defaults;
    std::string thinkingSwitch;
    bool thinksByDefault = false;
};

ChatFormat::ChatFormat(const Checkpoint& checkpoint, const Tokenizer& tokenizer, std::string_view source) {
    const std::string chosen = source.empty() ? readChatTemplate(checkpoint) : std::string(source);
    const bool isBlank = withoutBom(chosen).find_first_not_of(" \t\r\n") == std::string_view::npos;
    const FallbackTemplate used = isBlank ? fallbackChatTemplate(checkpoint, tokenizer) : FallbackTemplate{"", chosen};
    parts_ = std::make_shared<const Parts>(used.source, readSpecialTokens(checkpoint, tokenizer), used.name);
}

ChatFormat::ChatFormat(std::string_view source, std::string bosToken, std::string eosToken)
    : parts_(std::make_shared<const Parts>(
          source, SpecialTokens{{"bos_token", std::move(bosToken)}, {"eos_token", std::move(eosToken)}}, "")) {}

bool ChatFormat::isFallback() const {
    return !parts_->fallbackName.empty();
}

bool ChatFormat::canToggleThinking() const {
    return !parts_->thinkingSwitch.empty();
}

bool ChatFormat::thinksByDefault() const {
    return parts_->thinksByDefault;
}

bool ChatFormat::canCallTools() const {
    return parts_->toolSyntax != nullptr;
}

std::string ChatFormat::render(std::span<const Message> messages, Time now, const TemplateOptions& options) const {
    const jinja::Variables variables = parts_->variablesFor(options, parts_->toolboxFor(options.tools).get());
    return std::string(parts_->render(arrangeAsGiven(messages).turns, variables, now).view());
}

ChatPrompt ChatFormat::prompt(std::span<const Message> messages, const Tokenizer& tokenizer, Time now,
                              const TemplateOptions& options) const {
    const auto toolbox = parts_->toolboxFor(options.tools);
    const jinja::Variables variables = parts_->variablesFor(options, toolbox.get());
    auto [arrangement, text] = parts_->arrange(messages, variables, now);
    checkLength(text, messages, options);
    const auto history = parts_->tryRender(arrangement.turns, variables, now, false);

    ChatPrompt prompt = layOutPrompt(text, history ? history->view() : text.view(), messages, tokenizer);
    if (prompt.tokens.empty())
        fail("The chat template makes an empty prompt.");
    prompt.toolbox = toolbox;
    prompt.notices = std::move(arrangement.notices);
    if (isFallback())
        prompt.notices.push_back("This model has no chat template, so " + parts_->fallbackName +
                                 " is used as a fallback.");
    if (parts_->isChatMl && !tokenizer.endsReply(tokenizer.find("<|im_end|>").value_or(-1)))
        prompt.endTexts = {"<|im_end|>", "<|im_start|>"};
    return prompt;
}

} // namespace parlor
