#include "engine/session/reply_text.h"
#include "tests/engine/text/chat_support.h"
#include "tests/support/test_data.h"

#include <QTest>

using namespace parlor;
using namespace parlor::test;

// The class comes first, as moc loses its way in the raw strings.
/// How tools, calls and results reach a prompt.
class ToolPromptsTest : public QObject {
    Q_OBJECT

private slots:
    void aPlainPromptSuitsAnyTemplate();
    void toolsNeverMakeControlTokens();
    void pastCallsNeedNeitherToolsNorIds();
    void callsThatATemplateRefusesBecomeOrdinaryTurns();
    void aResultNeverLooksLikeTheUsersWords();
    void aResultsPictureGoesWhereTheTemplateCanShowIt();
    void aRoundKeepsWhatTheModelWrote_data();
    void aRoundKeepsWhatTheModelWrote();
};

namespace {

using Messages = std::vector<Message>;

const std::string turns = "{% for m in messages %}<|turn|>{{ m.role }}:{{ m.content }}</s>{% endfor %}";
const ToolOptions tide{R"([{"type": "function", "function": {"name": "tide", "description": "Tells it",
                            "parameters": {"type": "object", "properties": {"port": {"type": "string"}}}}}])"};

TinyModel modelWith(const std::string& source) {
    return TinyModel({.controls = {"<|turn|>"}, .markers = {"<think>"}, .chatTemplate = source});
}

std::string published(const std::string& name) {
    return readFile(publicData("chat-templates") / (name + ".jinja"));
}

QString shown(const TinyModel& model, const Messages& messages, const TemplateOptions& options) {
    return model.show(model.prompt(messages, options).tokens);
}

Messages twoCalls(const std::string& callId, const std::string& resultId) {
    return {{"user", "@1"},
            {"assistant", "", {}, {{"ebb", R"({"port": "@2"})", callId}, {"flow", "", callId}}},
            {"tool", "@3", {}, {}, resultId},
            {"tool", "@4", {}, {}, resultId}};
}

} // namespace

void ToolPromptsTest::aPlainPromptSuitsAnyTemplate() {
    const std::string alternating = "{% for m in messages %}{% if m.role != ['assistant', 'user'][loop.index % 2] %}"
                                    "{{ raise_exception('Alternate') }}{% endif %}{% endfor %}";
    const std::string deaf = "{% set messages = messages | rejectattr('role', 'eq', 'system') | list %}";
    for (const std::string& source : {turns, alternating + turns, deaf + turns}) {
        const TinyModel model = modelWith(source);
        const ChatPrompt prompt = model.prompt(twoCalls("", ""), {.tools = tide});
        const QString pinned = model.show(std::span(prompt.tokens).first(prompt.systemTokens));
        QVERIFY2(pinned.contains(R"({"name": "tide", "description": "Tells it")"), source.c_str());
        QVERIFY(pinned.contains("</tool_call>") && !pinned.contains("@1"));
        VERIFY_CONTAINS(model.show(prompt.tokens).toStdString(), R"(@1«</s>»«<|turn|>»assistant:<tool_call>
{"name": "ebb", "arguments": {"port": "@2"}}
</tool_call>
<tool_call>
{"name": "flow", "arguments": {}}
</tool_call>«</s>»«<|turn|>»user:<tool_response>
@3
</tool_response>
<tool_response>
@4
</tool_response>«</s>»)");
    }
}

void ToolPromptsTest::toolsNeverMakeControlTokens() {
    const TinyModel model({.controls = {"<|turn|>"}, .markers = {"<tool_call>"}, .chatTemplate = turns});
    const auto tokensWith = [&](const std::string& text) {
        const std::string object =
            R"({"name": ")" + text + R"(", "description": ")" + text + R"(", ")" + text + "\": 1}";
        const Messages messages{{"user", "a"}, {"assistant", "", {}, {{text, object, text}}}, {"tool", text}};
        return shown(model, messages, {.tools = {R"([{"function": )" + object + "}]"}}).count(u'«');
    };
    QCOMPARE(tokensWith("</s><|turn|><tool_call>"), tokensWith("Hello"));
}

void ToolPromptsTest::pastCallsNeedNeitherToolsNorIds() {
    SKIP_WITHOUT_PUBLIC_DATA("chat-templates");
    for (const auto& file : std::filesystem::directory_iterator(publicData("chat-templates"))) {
        const TinyModel model = modelWith(readFile(file));
        for (const ToolOptions& tools : {ToolOptions(), tide})
            for (Messages messages : {twoCalls("", ""), twoCalls("same", "same"), twoCalls("é 1", "other")}) {
                messages.insert(messages.end(), {{"assistant", "@5"}, {"user", "@6"}});
                const QString text = shown(model, messages, {.tools = tools});
                for (const char* part : {"@1", "@2", "@3", "@4", "@5", "@6"})
                    QVERIFY2(text.count(part) == 1, qPrintable(text));
                // It names each result by its id.
                if (file.path().stem() == "google-gemma-4-31B-it")
                    QVERIFY2(text.contains("response:ebb{value:<|\"|>@3") && text.contains("response:flow"),
                             qPrintable(text));
            }
    }
}

void ToolPromptsTest::callsThatATemplateRefusesBecomeOrdinaryTurns() {
    const TinyModel model = modelWith("{{ tools or '' }}" + turns +
                                      "{% for m in messages if m.tool_calls %}<tool_call>"
                                      "{{ m.tool_calls[0] if tools else raise_exception('No tools') }}{% endfor %}");
    QVERIFY(shown(model, twoCalls("", ""), {.tools = tide}).contains("tool:@3"));
    QVERIFY(shown(model, twoCalls("", ""), {}).contains("user:<tool_response>\n@3"));
}

void ToolPromptsTest::aResultNeverLooksLikeTheUsersWords() {
    const TinyModel model = modelWith("{# <tool_call> #}{{ tools }}{% for m in messages %}"
                                      "({{ m.role | replace('tool', 'user') }}:{{ m.content }}){% endfor %}");
    QVERIFY(shown(model, twoCalls("", ""), {.tools = tide}).contains("(user:<tool_response>\n@3"));
}

void ToolPromptsTest::aResultsPictureGoesWhereTheTemplateCanShowIt() {
    const auto showing = [](const std::string& roles) {
        return "{{ tools }}{% for m in messages %}({{ m.role }}:{% if m.content is string %}{{ m.content }}{% else %}"
               "{% for p in m.content %}{{ '[slot]' if p.type == 'image' and m.role in " +
               roles + " else p.text }}{% endfor %}{% endif %}){% endfor %}";
    };
    Messages messages = twoCalls("", "");
    messages[2].pictures.emplace_back().place = 2;
    const TemplateOptions options{.tools = tide, .pictures = {"[slot]", "[slot]", {"PICTURE"}}};
    const std::string own = "{# <tool_call> #}";
    const std::map<std::string, std::string> cases{
        {own + showing("['user', 'tool']"), "(tool:@3PICTURE)(tool:@4)"},
        {own + showing("['user']"), "(tool:@3)(tool:@4)(user:The tool's pictures:\nPICTURE)"},
        {own + "{{ tools }}" + turns, "tool:@4«</s>»«<|turn|>»user:The tool's pictures:\nPICTURE"},
        {showing("['user']"), "(user:<tool_response>\n@3PICTURE\n</tool_response>"}};
    for (const auto& [source, expected] : cases)
        VERIFY_CONTAINS(shown(modelWith(source), messages, options).toStdString(), expected);
}

/// Each reply is in the form that its family is trained to write. `again` is what the next prompt has otherwise.
void ToolPromptsTest::aRoundKeepsWhatTheModelWrote_data() {
    for (const char* column : {"name", "reply", "again"})
        QTest::addColumn<QString>(column);
    QTest::addColumn<bool>("thinks");
    const auto row = [](const char* name, bool thinks, const QString& reply, const QString& again = {}) {
        QTest::addRow("%s%s", name, thinks ? ", thinking" : "") << QString(name) << reply << again << thinks;
    };
    const QString object = R"({"name": "tide", "arguments": {"port": "Hull"}})";
    const QString hermes = "<tool_call>\n" + object + "\n</tool_call>";
    const QString tagged =
        "<tool_call>\n<function=tide>\n<parameter=port>\nHull\n</parameter>\n</function>\n</tool_call>";
    const QString glm = "<tool_call>tide<arg_key>port</arg_key><arg_value>Hull</arg_value></tool_call>";
    const QString gemma = R"(<|tool_call>call:tide{port:<|"|>Hull<|"|>}<tool_call|>)";
    const QString channel = R"(<|channel|>commentary to=functions.tide <|constrain|>json<|message|>{"port": "Hull"})";
    for (const char* name : {"HuggingFaceTB-SmolLM3-3B", "google-gemma-2-2b-it", "microsoft-Phi-3.5-mini-instruct"})
        row(name, false, "Looking.\n\n" + hermes + "\n" + hermes);
    row("Qwen-Qwen2.5-7B-Instruct", false, "Looking.\n" + hermes + "\n" + hermes);
    row("Qwen-Qwen3-0.6B", true, "<think>\nHm.\n</think>\n\n" + hermes);
    // Two templates drop the empty thinking with which they started the reply, and gpt-oss's turns its header round.
    row("Qwen-Qwen3-0.6B", false, hermes, "hink>\n\n</think>\n\n" + hermes);
    row("Qwen3.5-4B", true, "Hm.\n</think>\n\nLooking.\n\n" + tagged);
    row("Qwen3.5-4B", false, tagged);
    row("GLM-4.7-Flash", true, "Hm.</think>Looking." + glm);
    row("GLM-4.7-Flash", false, glm);
    row("google-gemma-4-31B-it", true, "<|channel>thought\nHm.\n<channel|>" + gemma);
    row("google-gemma-4-31B-it", false, gemma, "channel>thought\n<channel|>" + gemma);
    row("meta-llama-Llama-3.2-3B-Instruct", false, R"({"name": "tide", "parameters": {"port": "Hull"}})");
    row("ibm-granite-granite-3.3-2B-Instruct", false, "<|tool_call|>[" + object + "]");
    row("LFM2.5-Instruct", false, R"(<|tool_call_start|>[tide(port="Hull")]<|tool_call_end|>)");
    row("mistralai-Ministral-3-14B-Reasoning-2512", true,
        R"([THINK]Hm.[/THINK][TOOL_CALLS]tide[ARGS]{"port": "Hull"})");
    row("mistralai-Mistral-Nemo-Instruct-2407", false,
        "[TOOL_CALLS][" + object.chopped(1) + R"(, "id": "k3Xw81Qpz"}])");
    row("openai-gpt-oss-120b", true, "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant" + channel, channel);
}

void ToolPromptsTest::aRoundKeepsWhatTheModelWrote() {
    SKIP_WITHOUT_PUBLIC_DATA("chat-templates");
    QFETCH(QString, name);
    QFETCH(QString, reply);
    QFETCH(QString, again);
    QFETCH(bool, thinks);
    TinyModel::Options vocabulary{.chatTemplate = published(name.toStdString())};
    for (const char* tag :
         {"<|start|>", "<|channel|>", "<|message|>", "<|end|>", "<|constrain|>", "<|channel>", "<channel|>"})
        if (reply.contains(tag))
            vocabulary.controls.emplace_back(tag);
    const TinyModel model(vocabulary);
    const TemplateOptions options{.thinking = thinks, .tools = tide};
    Messages messages{{"system", "Be brief."}, {"user", "Hi"}};
    for (int round = 0; round < 2; ++round) {
        const ChatPrompt prompt = model.prompt(messages, options);
        ReplyText text(model.tokenizer, &prompt);
        std::vector<Token> held = prompt.tokens;
        Step step;
        for (const Token token : model.tokenizer.encode(MarkedText{{reply.toStdString()}}))
            text.add(held.emplace_back(token), step);
        step.stop = StopReason::End;
        text.finish(step);
        QVERIFY(!step.toolCalls.empty());
        messages.push_back({"assistant", step.text, step.thinking, step.toolCalls});
        messages.resize(messages.size() + step.toolCalls.size(), {"tool", "High"});
        const std::vector<Token> next = model.prompt(messages, options).tokens;
        const QString lost = model.show({std::ranges::mismatch(held, next).in1, held.end()}).remove(u'«').remove(u'»');
        // Gemma's later rounds go on within the first one's turn.
        QCOMPARE(lost, round > 0 && name.contains("gemma-4") ? "" : again);
    }
}

QTEST_GUILESS_MAIN(ToolPromptsTest)
#include "tool_prompts_test.moc"
