#include "tests/engine/text/tool_families.h"

#include <nlohmann/json.hpp>

#include <QTest>

using namespace parlor;
using namespace parlor::test;

// The class comes first, as moc loses its way in the raw strings.
/// In each row's reply, "‸" comes before the first token that is refused, or is at the end if ending there is.
class CallGuardTest : public QObject {
    Q_OBJECT

private slots:
    void anOpenCallIsHeld_data();
    void anOpenCallIsHeld() { checkRow(); }
    void textStaysFree_data();
    void textStaysFree() { checkRow(); }
    void whatCannotBeEnforcedIsAnyObject_data();
    void whatCannotBeEnforcedIsAnyObject() { checkRow(); }
    void aHugeSchemaLeavesTheOtherToolsHeld();
    void anAmbiguousSchemaIsGivenUp();
    void freeTextSortsNoVocabulary();
    void aForbiddenCallIsNeitherBegunNorRead();

private:
    static void checkRow();
};

namespace {

using Json = nlohmann::ordered_json;

const std::string tide = R"({"properties": {"port": {"type": "string"}, "days": {"type": "integer"}},
                             "required": ["port"]})";

std::string toolOf(const std::string& name, const std::string& parameters) {
    return R"({"function": {"name": ")" + name + R"(", "parameters": )" + parameters + "}}";
}

void addRow(const char* family, const char* name, const QString& reply, const std::string& parameters = tide) {
    QTest::addRow("%s: %s", family, name) << QString(family) << reply << QString::fromStdString(parameters);
}

void addColumns() {
    for (const char* column : {"family", "reply", "parameters"})
        QTest::addColumn<QString>(column);
}

void checkReply(const Family& family, const std::string& tools, const QString& reply) {
    GuardedReply guarded(family, {.definitions = "[" + tools + "]"});
    const Tokenizer& tokenizer = guarded.model.tokenizer;
    const std::vector<Token> tokens = tokensOf(QString(reply).remove(u'‸'), tokenizer);
    const std::size_t allowed = guarded.write(tokens);
    const auto shown = [&](std::span<const Token> some, bool isRefused) {
        return guarded.model.show(some) + (isRefused ? "‸" : "");
    };
    QCOMPARE(shown(std::span(tokens).first(allowed), allowed < tokens.size() || !guarded.end()),
             shown(tokensOf(reply.section(u'‸', 0, 0), tokenizer), reply.contains(u'‸')));
}

QString hermes(const QString& arguments) {
    return "«<tool_call>»\n" + QString(R"({"name": "tide", "arguments": %1})").arg(arguments) + "\n«</tool_call>»";
}

QString tagged(const QString& parameters) {
    return "«<tool_call>»\n<function=tide>\n" + parameters + "</function>\n«</tool_call>»";
}

} // namespace

void CallGuardTest::checkRow() {
    QFETCH(QString, family);
    QFETCH(QString, reply);
    QFETCH(QString, parameters);
    checkReply(families.at(family), toolOf("tide", parameters.toStdString()), reply);
}

void CallGuardTest::anOpenCallIsHeld_data() {
    addColumns();
    const QString sound = hermes(R"({"days": 2, "port": "Hull"})");
    addRow("Qwen3", "sound", "Looking.\n" + sound + "\n" + sound + " Done.");
    addRow("Qwen3", "no object", "«<tool_call>»\n‸tide()");
    addRow("Qwen3", "a name", R"(Let me see «<tool_call>»{"name": "ti‸me")");
    addRow("Qwen3", "a type", hermes(R"({"port": "Hull", "days": ‸"2"})"));
    addRow("Qwen3", "a missing argument", hermes(R"({"days": 2‸})"));
    addRow("Qwen3", "the second", sound + hermes(R"({"‸x": 2})"));
    addRow("Qwen3", "after a mention", "No «<tool_call>» yet.\n" + hermes("{‸}"));
    addRow("Qwen3", "in thinking", "«<think>»Hm " + hermes("{‸}"));
    addRow("Qwen3", "a missing brace", R"(«<tool_call>»{"name": "tide", "arguments": {"port": "a"}‸«</tool_call>»)");
    addRow("Qwen3", "an early end", R"(«<tool_call>»{"name": "tide", "arguments": {"port": "a‸)");
    addRow("Qwen3", "markers and lines in a string", hermes("{\"port\": \"«<think>»\n«</think>»\"}"));
    addRow("plain", "spelt", R"(<tool_call>[{"name": "tide", "arguments": {"port": ‸1)");
    addRow("plain", "no tags", R"({"name": "tide", "arguments": {"port": ‸1)");
    addRow("plain", "in code", "```\n<tool_call>\n" + QString(R"({"name": "tide", "arguments": {‸})"));
    addRow("Qwen3.5", "a type", "Hm" + tagged("<parameter=days>\n‸two"));
    addRow("Qwen3-Coder", "no opening tag", "<function=tide>\n<parameter=‸x");
    addRow("Qwen3-Coder", "an unclosed value that fits", tagged("<parameter=port>\nHull\n<parameter=days>\n2\n"));
    addRow(
        "Qwen3-Coder", "one that does not",
        "«<tool_call>»\n<function=tide>\n<parameter=port>\nHull\n<parameter=days>\ntwo\n</function>\n‸«</tool_call>»");
    addRow("GLM", "a name", "«</think>»«<tool_call>»‸x");
    addRow("Gemma", "a type", "See «<|tool_call>»call:tide{port:‸1");
    addRow("gpt-oss", "a name", "«<|channel|>»commentary to=functions.ti‸me");
    addRow("gpt-oss", "half a name", " to=functions.ti‸«<|channel|>»");
    addRow("gpt-oss", "a type", R"( to=functions.tide«<|channel|>»commentary json«<|message|>»{"port": ‸1)");
    addRow("Mistral", "the second", R"(«[TOOL_CALLS]»tide«[ARGS]»{"port": "a"}«[TOOL_CALLS]»tide«[ARGS]»‸)");
    addRow("Granite", "the name last", R"(«<|tool_call|>»[{"arguments": {"port": "a"}, "name": "‸x)");
    addRow("LFM2", "a missing argument", "«<|tool_call_start|>»[tide(days=2‸)");
    addRow("OLMo", "the second", "«<function_calls>»tide(port=\"a\")\ntide(‸)");
    addRow("MiniCPM", "a name", "«<function» name=\"‸x");
    addRow("Muse", "a name", " to=tide«<|message|>»<atem:function_calls>\n<atem:invoke name=\"‸x");
    addRow("Llama", "the second",
           R"({"name": "tide", "parameters": {"port": "a"}}; {"name": "tide", "parameters": {‸})");
}

void CallGuardTest::textStaysFree_data() {
    addColumns();
    addRow("Qwen3", "markers", "Use «<think>», «</tool_call>» and «<tool_call>» tags.");
    addRow("Qwen3", "a spelt call", "<tool_call>\n{\"name\": \"other\"}");
    addRow("Qwen3.5", "a mention in thinking", "«<tool_call>» is the tag.«</think>»Done");
    addRow("plain", "the form in code", "```\n<tool_call>\n{\"name\": NAME}\n```");
    addRow("plain", "JSON", R"({"name": "tide", "height": 2})");
    addRow("Llama", "JSON", R"({"name": "Ann", "parameters": 3})");
    addRow("MiniCPM", "C++", "«<function»al> is a header.");
    addRow("gpt-oss", "to Python", "«<|channel|>»commentary to=python«<|message|>»print(1)");
}

void CallGuardTest::whatCannotBeEnforcedIsAnyObject_data() {
    addColumns();
    for (const auto& [name, parameters] : std::map<std::string, std::string>{
             {"no type", R"({"properties": {"x": {"type": "INT"}}})"},
             {"no schema", "7"},
             {"a reference to nothing", R"({"$ref": "#/none"})"},
             {"no value fits", R"({"properties": {"x": false}, "required": ["x"]})"},
             {"no properties", R"({"type": "object"})"},
             {"others too", R"({"properties": {"y": {}}, "additionalProperties": true})"},
             {"patterns", R"({"patternProperties": {"^x": {}}, "additionalProperties": false})"},
             {"branches", R"({"anyOf": [{"required": ["x"]}, {"required": ["y"]}]})"}}) {
        addRow("Qwen3", name.c_str(), hermes(R"({"x": [1]})") + hermes("‸[]"), parameters);
        addRow("Qwen3-Coder", name.c_str(), tagged("<parameter=x>\n1\n</parameter>\n") + tagged("‸x"), parameters);
        addRow("LFM2", name.c_str(), "«<|tool_call_start|>»[tide(x=[1]), tide(x=‸)", parameters);
    }
    addRow("Qwen3", "one keyword", hermes(R"({"x": [1, 1, ‸"a"]})"),
           R"({"properties": {"x": {"uniqueItems": true, "items": {"type": "integer"}}}})");
    for (const char* divisor : {"0.5", "9973"})
        addRow("Qwen3", divisor, hermes(R"({"x": 7})") + hermes(R"({"x": ‸"a"})"),
               std::string(R"({"properties": {"x": {"type": "number", "multipleOf": )") + divisor + "}}}");
    addRow("Gemma", "but not what can", "«<|tool_call>»call:tide{x:[«<|\"|>»a«<|\"|>»,«<|\"|>»‸a",
           R"({"properties": {"x": {"type": "array", "uniqueItems": true, "items": {"enum": ["a", "b"]}}}})");
    addRow("Qwen3-Coder", "but not what can", tagged("<parameter=x>\n‸7\n</parameter>\n"),
           R"({"properties": {"x": {"enum": [5, 7], "multipleOf": 5}}})");
}

void CallGuardTest::aHugeSchemaLeavesTheOtherToolsHeld() {
    const Json huge = {{"properties", {{"x", {{"const", std::string(2'000'000, 'a')}}}}}};
    checkReply(families.at("Qwen3"), toolOf("huge", huge.dump()) + "," + toolOf("tide", tide),
               R"(«<tool_call>»{"name": "huge", "arguments": {"x": 1}}«</tool_call>»)" + hermes("{‸}"));
}

void CallGuardTest::anAmbiguousSchemaIsGivenUp() {
    Json twins = Json::array();
    for (const int most : {2, 3, 4})
        twins.push_back({{"type", "array"}, {"items", {{"$ref", "#/properties/x"}}}, {"maxItems", most}});
    const std::string tool = toolOf("tide", Json{{"properties", {{"x", {{"anyOf", twins}}}}}}.dump());
    checkReply(families.at("Qwen3"), tool, hermes(R"({"x": [[‸1)"));
    checkReply(families.at("Qwen3"), tool, hermes(R"({"x": )" + QString(20, u'[') + "1‸}"));
}

void CallGuardTest::freeTextSortsNoVocabulary() {
    GuardedReply guarded(families.at("Qwen3"), {.definitions = "[" + toolOf("tide", tide) + "]"});
    guarded.write(tokensOf("«<think>»Hm«</think>»Looking.\n", guarded.model.tokenizer));
    QVERIFY(!guarded.vocabulary);
    guarded.write(tokensOf("«<tool_call>»\n", guarded.model.tokenizer));
    QVERIFY(guarded.vocabulary);
}

void CallGuardTest::aForbiddenCallIsNeitherBegunNorRead() {
    for (const auto& [family, reply] : std::vector<std::pair<QString, QString>>{
             {"Qwen3", "«<think>»\nHm«</think>»\n\nSee\n‸" + hermes("{}")},
             {"Qwen3.5", "Hm‸" + tagged("")},
             {"plain", R"(See <tool_call‸>{"name": "tide"}</tool_call>)"},
             {"Llama", R"(‸{"name": "tide", "parameters": {}})"},
             {"gpt-oss", "«<|channel|>»‸commentary to=functions.tide«<|message|>»{}"}}) {
        GuardedReply guarded(families.at(family),
                             {.definitions = "[" + toolOf("tide", tide) + "]", .required = true, .forbidden = true});
        const Tokenizer& tokenizer = guarded.model.tokenizer;
        const SortedVocabulary vocabulary(tokenizer);
        Constraint constraint(tokenizer, vocabulary,
                              replyGrammar(tokenizer, guarded.prompt, "").value_or(ReplyGrammar()));
        for (const Token token : tokensOf(reply.section(u'‸', 0, 0), tokenizer))
            constraint.advance(token);
        QVERIFY2(!constraint.allows(tokensOf(reply.section(u'‸', 1), tokenizer).front()), qPrintable(family));
        guarded.write(tokensOf(QString(reply).remove(u'‸'), tokenizer));
        guarded.end();
        QVERIFY2(guarded.step.toolCalls.empty(), qPrintable(family));
    }
}

QTEST_GUILESS_MAIN(CallGuardTest)
#include "call_guard_test.moc"
