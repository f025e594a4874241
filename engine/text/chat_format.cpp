#include "engine/text/chat_format.h"

#include "engine/base/fail.h"
#include "engine/text/jinja/json.h"
#include "engine/text/jinja/template.h"
#include "engine/text/prompt_layout.h"
#include "engine/text/template_source.h"
#include "engine/text/tokenizers/unicode.h"
#include "engine/text/tools/definitions.h"
#include "engine/text/tools/plain_prompt.h"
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

/// A list of texts and pictures, if it has a picture or the template takes nothing else.
Value contentOf(const Text& content, bool needsList) {
    const std::vector<std::size_t> signs = findSigns(content, pictureSign);
    if (signs.empty() && !needsList)
        return content;
    Items parts;
    std::size_t done = 0;
    for (const std::size_t sign : signs) {
        if (sign > done)
            parts.push_back(chunk("text", content.slice(done, sign)));
        parts.emplace_back(Entries{{Text("type"), Text("image")}});
        done = sign + pictureSign.size();
    }
    if (done < content.size() || parts.empty())
        parts.push_back(chunk("text", content.slice(done, content.size())));
    return parts;
}

Value toValue(const Turn& turn, bool takesChunks, bool needsList) {
    Entries entries = {{Text("role"), roleText(turn.role)}, {Text("content"), contentOf(turn.content, needsList)}};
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
        given += 128 * (1 + message.pictures.size()) + message.content.size() + message.thinking.size();
        for (const ToolCall& call : message.toolCalls)
            given += 128 + call.name.size() + call.arguments.size();
    }
    if (prompt.size() > 1'000'000 + 8 * given)
        fail("The chat template makes a prompt of {} bytes, which is far longer than the conversation.", prompt.size());
}

std::vector<bool> messagesShownIn(const Text& output, std::size_t messageCount) {
    std::vector<bool> isShown(messageCount);
    for (const Text::Mark& mark : output.marks())
        if (mark.origin >= 0)
            isShown[mark.origin] = true;
    return isShown;
}

/// Whether the text of a user's or a system message is nowhere in the output.
bool losesText(const Text& output, std::span<const Turn> turns, std::size_t messageCount) {
    const std::vector<bool> isShown = messagesShownIn(output, messageCount);
    return std::ranges::any_of(turns, [&](const Turn& turn) {
        const auto marks = turn.content.marks();
        const auto first = std::ranges::find_if(marks, [](const Text::Mark& mark) { return mark.origin >= 0; });
        return turn.role != "assistant" && first != marks.end() && !isShown[first->origin];
    });
}

bool hasCalls(std::span<const Message> messages) {
    return std::ranges::any_of(messages, [](const Message& message) { return !message.toolCalls.empty(); });
}

bool hasResultPictures(std::span<const Message> messages) {
    return std::ranges::any_of(messages, [](const Message& m) { return m.role == "tool" && !m.pictures.empty(); });
}

/// What is to be rendered.
struct Rendering {
    std::span<const Message> messages;
    std::string_view sign; ///< Stands for each picture.
    const Toolbox* toolbox;
    const jinja::Variables& variables;
    ChatFormat::Time now;
};

} // namespace

struct ChatFormat::Parts {
    Parts(std::string_view source, const SpecialTokens& tokens, std::string fallback)
        : jinjaSource(withoutBom(source)), chatTemplate(jinjaSource), fallbackName(std::move(fallback)),
          isChatMl(contains(source, "<|im_end|>")),
          takesChunks(contains(source, "[THINK]") && contains(source, "'thinking'")) {
        for (const auto& [name, spelling] : tokens)
            defaults[name] = Text(spelling);
        defaults["tools"] = defaults["documents"] = nullptr;
        if (contains(source, "image"))
            tryOutPictures();
        for (const char* name : thinkingSwitches)
            if (thinkingSwitch.empty() && contains(source, name) && differsFromOff(name, true))
                thinkingSwitch = name;
        thinksByDefault = !thinkingSwitch.empty() && differsFromOff(thinkingSwitch, std::nullopt);
        if (toolSyntaxOf(source) != nullptr)
            tryOutTools(source);
    }

    void tryOutPictures() {
        const auto output = [&](std::string_view content) {
            const Turn turns[] = {{"user", Text(content)}};
            return sample(turns, defaults).value_or("");
        };
        const std::string question = "A sample question";
        const std::string shown = output(std::string(pictureSign) + question);
        // One that expects text prints the list, with its keys.
        const bool takesLists = contains(shown, question) && !contains(shown, "'type'");
        needsLists = takesLists && !contains(output(question), question); // As SmolVLM's first does.
        showsPictures = takesLists && shown != output(question);
    }

    /// A template may mention another family's tags, or tools that it never shows. So its output decides.
    void tryOutTools(std::string_view source) {
        const std::string name = "sample_function";
        const std::string question = "A sample question";
        const Value tools = jinja::parseJson(sampleTools(name), jinja::fromOutside, "The sample tools");
        Turn turns[] = {{"user", Text(question)},
                        {"assistant", {}, {}, {{name, R"({"text": "a"})", "a1b2c3d4e"}}},
                        {"tool", Text("b"), {}, {}, "a1b2c3d4e"}};
        const auto output = [&](std::size_t count, const char* variable, const Value& value) {
            jinja::Variables variables = defaults;
            variables[variable] = value;
            return sample(std::span(turns).first(count), variables);
        };
        const auto hidesTools = [&](const char* variable) {
            const auto text = output(1, variable, tools);
            return text && !contains(*text, name);
        };
        // SmolLM3's first template reads its tools only from xml_tools.
        toolsVariable = hidesTools("tools") ? "xml_tools" : "tools";
        if (hidesTools(toolsVariable))
            return;
        needsToolList = !output(1, "tools", nullptr) && output(1, "tools", Items());

        const std::string text = output(std::size(turns), toolsVariable, tools).value_or("");
        const std::string written = text.substr(std::min(text.rfind(question), text.size()));
        rendersCalls = contains(source, "tool_calls") && (written.empty() || contains(written, name));
        toolSyntax = toolSyntaxOf(source, rendersCalls ? written : "", name);

        Turn& result = turns[2];
        result.role = "user";
        marksResults = text.empty() || output(std::size(turns), toolsVariable, tools) != text;
        result.role = "tool";

        if (showsPictures && toolSyntax != nullptr && !toolSyntax->hasOneCall) {
            result.content = Text(pictureSign).append(result.content);
            const std::string shown = output(std::size(turns), toolsVariable, tools).value_or("");
            showsResultPictures =
                shown.size() > text.size() && !contains(shown, "'image'") && !contains(shown, "\"image\"");
        }
    }

    /// Empty if the template fails in any way. The first real conversation reports that.
    std::optional<std::string> sample(std::span<const Turn> turns, const jinja::Variables& variables) const try {
        return std::string(render(turns, variables, {}).view());
    } catch (const Error&) {
        return std::nullopt;
    }

    /// The template for a conversation, of a model that has a second one for tools.
    const Parts& choose(std::span<const Message> messages, const TemplateOptions& options) const {
        return forTools && (!options.tools.definitions.empty() || hasCalls(messages)) ? *forTools : *this;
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

    const ToolSyntax& syntax() const { return toolSyntax != nullptr ? *toolSyntax : plainToolSyntax(); }

    std::shared_ptr<const Toolbox> toolboxFor(const ToolOptions& tools) const {
        return tools.definitions.empty() ? nullptr : std::make_shared<const Toolbox>(syntax(), tools);
    }

    /// Without the replies that the template would show as empty turns, since a model follows their example.
    /// `isPlain` writes calls and results as ordinary turns.
    Arrangement asGiven(const Rendering& what, bool isPlain) const {
        const auto& [messages, sign, toolbox, variables, now] = what;
        Arrangement given = arrangeAsGiven(messages, sign);
        if (hasResultPictures(messages) && !isPlain && !showsResultPictures && !sign.empty())
            moveResultPictures(given.turns, sign);
        if (hasCalls(messages))
            adaptToolTurns(given.turns, isPlain ? plainToolSyntax() : syntax(), rendersCalls && !isPlain);
        if (isPlain || !marksResults)
            giveResultsToUser(given.turns);
        std::erase_if(given.turns, [](const Turn& turn) {
            return lacksAnswer(turn) && withoutLeadingSpace(turn.thinking.view()).empty();
        });
        if (std::ranges::any_of(given.turns, lacksAnswer)) {
            const std::vector<bool> isShown =
                messagesShownIn(tryRender(given.turns, variables, now).value_or(Text()), messages.size());
            std::erase_if(given.turns, [&](const Turn& turn) {
                return lacksAnswer(turn) && !isShown[turn.thinking.marks().front().origin];
            });
        }
        if (toolbox != nullptr && toolSyntax == nullptr && !given.turns.empty())
            describeTools(given.turns, toolbox->definitions);
        return given;
    }

    /// Rewrites each tool that the template fails on.
    void suitTools(jinja::Variables& variables, const Toolbox* toolbox) const {
        if (toolbox == nullptr || toolSyntax == nullptr) {
            if (needsToolList && !variables["tools"].isList())
                variables["tools"] = Items();
            return;
        }
        const Turn turns[] = {{"user", Text("Hello")}};
        const auto takes = [&](const nlohmann::ordered_json& definitions) {
            variables[toolsVariable] = jinja::fromJson(definitions, jinja::fromOutside);
            return sample(turns, variables).has_value();
        };
        const nlohmann::ordered_json suited = suitDefinitions(toolbox->definitions, takes);
        variables[toolsVariable] = jinja::fromJson(suited, jinja::fromOutside);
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
            messages.push_back(toValue(turn, takesChunks, needsLists));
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
    std::pair<Arrangement, Text> arrange(const Rendering& what) const {
        const bool hasToolTurns = hasCalls(what.messages) || hasResultPictures(what.messages);
        const bool isPlain = toolSyntax == nullptr && (hasToolTurns || what.toolbox != nullptr);
        auto taken = rearrange(asGiven(what, isPlain), what);
        if (!taken && !isPlain && hasToolTurns)
            taken = rearrange(asGiven(what, true), what);
        if (taken)
            return std::move(*taken);
        Arrangement arrangement = asGiven(what, isPlain);
        Text text = render(arrangement.turns, what.variables, what.now);
        arrangement.notices.emplace_back("The chat template leaves out some of the messages.");
        return {std::move(arrangement), std::move(text)};
    }

    std::optional<std::pair<Arrangement, Text>> rearrange(Arrangement arrangement, const Rendering& what) const {
        static constexpr Arrangement (*steps[])(Arrangement) = {nullptr, alternateRoles, answerResults,
                                                                foldSystemPrompt};
        const bool describesTools = what.toolbox != nullptr && toolSyntax == nullptr;
        if (arrangement.turns.empty())
            fail("The conversation has no messages.");
        for (const auto step : steps) {
            if (step != nullptr)
                arrangement = step(std::move(arrangement));
            auto text = tryRender(arrangement.turns, what.variables, what.now);
            if (!text || (describesTools && !contains(text->view(), plainPromptHeading)))
                continue;
            if (!losesText(*text, arrangement.turns, what.messages.size()) ||
                !ignoresTurn(arrangement.turns, what.variables, what.now))
                return std::pair(std::move(arrangement), std::move(*text));
        }
        return std::nullopt;
    }

    std::string jinjaSource;
    jinja::Template chatTemplate;
    std::string fallbackName; ///< Empty unless it stands in for a template that the model lacks.
    bool isChatMl;
    bool takesChunks; ///< Mistral's templates read thinking from a list in the message's content.
    bool showsPictures = false;
    bool showsResultPictures = false;
    bool needsLists = false; ///< It loses content that is plain text.
    const ToolSyntax* toolSyntax = nullptr;
    const char* toolsVariable = "tools";
    bool rendersCalls = false;
    /// SmolLM3's shows a result as if the user had said it, and the model then makes the same call again.
    bool marksResults = true;
    bool needsToolList = false; ///< Hermes's fails on None.
    std::unique_ptr<const Parts> forTools;
    jinja::Variables defaults;
    std::string thinkingSwitch;
    bool thinksByDefault = false;
};

ChatFormat::ChatFormat(const Checkpoint& checkpoint, const Tokenizer& tokenizer, std::string_view source) {
    const std::string chosen = source.empty() ? readChatTemplate(checkpoint) : std::string(source);
    const bool isBlank = withoutBom(chosen).find_first_not_of(" \t\r\n") == std::string_view::npos;
    const FallbackTemplate used = isBlank ? fallbackChatTemplate(checkpoint, tokenizer) : FallbackTemplate{"", chosen};
    const SpecialTokens tokens = readSpecialTokens(checkpoint, tokenizer);
    auto parts = std::make_shared<Parts>(used.source, tokens, used.name);
    // A template for tools whose syntax is unknown is left unread, so that it cannot keep the model from chatting.
    if (const std::string second = source.empty() ? readToolUseTemplate(checkpoint) : ""; toolSyntaxOf(second))
        parts->forTools = std::make_unique<const Parts>(second, tokens, "");
    parts_ = std::move(parts);
}

ChatFormat::ChatFormat(std::string_view source, std::string bosToken, std::string eosToken)
    : parts_(std::make_shared<const Parts>(
          source, SpecialTokens{{"bos_token", std::move(bosToken)}, {"eos_token", std::move(eosToken)}}, "")) {}

const std::string& ChatFormat::source() const {
    return parts_->jinjaSource;
}

bool ChatFormat::isFallback() const {
    return !parts_->fallbackName.empty();
}

bool ChatFormat::canToggleThinking() const {
    return !parts_->thinkingSwitch.empty();
}

bool ChatFormat::thinksByDefault() const {
    return parts_->thinksByDefault;
}

bool ChatFormat::hasOwnTools() const {
    return (parts_->forTools ? *parts_->forTools : *parts_).toolSyntax != nullptr;
}

std::string ChatFormat::render(std::span<const Message> messages, Time now, const TemplateOptions& options) const {
    const Parts& parts = options.tools.definitions.empty() ? *parts_ : parts_->choose(messages, options);
    const jinja::Variables variables = parts.variablesFor(options, parts.toolboxFor(options.tools).get());
    return std::string(parts.render(arrangeAsGiven(messages, pictureSign).turns, variables, now).view());
}

ChatPrompt ChatFormat::prompt(std::span<const Message> messages, const Tokenizer& tokenizer, Time now,
                              const TemplateOptions& options) const {
    const Parts& parts = parts_->choose(messages, options);
    const auto toolbox = parts.toolboxFor(options.tools);
    jinja::Variables variables = parts.variablesFor(options, parts.toolSyntax != nullptr ? toolbox.get() : nullptr);
    parts.suitTools(variables, toolbox.get());
    const std::string_view sign = parts.showsPictures ? pictureSign : options.pictures.slotInText;
    auto [arrangement, text] = parts.arrange({messages, sign, toolbox.get(), variables, now});
    if (const ToolSyntax* syntax = parts.toolSyntax;
        syntax != nullptr && arrangement.turns.back().role == "tool" && text.view().ends_with(syntax->turnEnd))
        text.append(syntax->turnStart);
    checkLength(text, messages, options);
    auto history = parts.tryRender(arrangement.turns, variables, now, false);
    std::vector<Text::Mark> pictures;
    if (!options.pictures.texts.empty()) {
        if (history)
            history = fillSlots(*history, options.pictures, messages, pictures);
        text = fillSlots(text, options.pictures, messages, pictures);
    }

    ChatPrompt prompt = layOutPrompt(text, history ? history->view() : text.view(), messages, tokenizer, pictures);
    if (prompt.tokens.empty())
        fail("The chat template makes an empty prompt.");
    prompt.toolbox = toolbox;
    prompt.notices = std::move(arrangement.notices);
    if (!parts.fallbackName.empty())
        prompt.notices.push_back("This model has no chat template, so " + parts.fallbackName +
                                 " is used as a fallback.");
    if (parts.isChatMl && !tokenizer.endsReply(tokenizer.find("<|im_end|>").value_or(-1)))
        prompt.endTexts = {"<|im_end|>", "<|im_start|>"};
    if (toolbox && parts.toolSyntax == nullptr)
        prompt.endTexts.push_back("\n" + std::string(plainResultTag));
    return prompt;
}

} // namespace parlor
