#include "tests/engine/text/tool_families.h"

#include <QTest>

using namespace parlor;
using namespace parlor::test;

// The class comes first, as moc loses its way in the raw strings.
/// What is right is what llama.cpp's or vLLM's parser for the family makes of a reply, or Python of a literal.
class CallReaderTest : public QObject {
    Q_OBJECT

private slots:
    void aCallEndsTheThinking_data();
    void aCallEndsTheThinking() { checkRow(); }
    void talkOfCallsStaysText_data();
    void talkOfCallsStaysText() { checkRow(); }
    void forgivesWhatTheFamilysParserDoes_data();
    void forgivesWhatTheFamilysParserDoes() { checkRow(); }
    void valuesKeepTheirMeaning_data();
    void valuesKeepTheirMeaning() { checkRow(); }

private:
    static void checkRow();
};

namespace {

const std::string tools = R"([{"function": {"name": "tide", "parameters": {"$ref": "#/$defs/Tide", "$defs": {"Tide": {
    "properties": {"port": {"type": "string"}, "days": {"type": "integer"}, "dry": {"type": "boolean"},
                   "berth": {"type": ["string", "integer"]}, "note": {"type": "string", "nullable": true},
                   "code": {"type": "STRING"}, "tag": {"type": "any"}, "depth": {"type": "INTEGER"}}}}}}}])";

void row(const char* family, const char* name, const QString& reply, const QString& calls, const QString& answer = {},
         const QString& thinking = {}) {
    QTest::addRow("%s: %s", family, QByteArray(name).simplified().constData())
        << QString(family) << reply << calls << answer << thinking;
}

void addColumns() {
    for (const char* column : {"family", "reply", "calls", "answer", "thinking"})
        QTest::addColumn<QString>(column);
}

/// The rows that a guard does not let a model write. It leads the model to the usual form instead.
const QStringList ledAway = {"Qwen3: after a broken one",
                             "Qwen3: no arguments",
                             "Mistral: an unusable id",
                             "Mistral: half an emoji",
                             "Gemma: bare keys and values",
                             "LFM2: Python's literals",
                             "Qwen3-Coder: port a </parameter> </function> b"};

const QString hull = R"(tide{"port":"Hull"})";
const QString object = R"({"name": "tide", "arguments": {"port": "Hull"}})";
const QString hermes = "«<tool_call>»\n" + object + "\n«</tool_call>»";
const QString function = "<function=tide>\n<parameter=port>\nHull\n</parameter>\n</function>\n";
const QString qwen = "«<tool_call>»\n" + function + "«</tool_call>»";

QString qwenCall(const QString& parameters) {
    return "«<tool_call>»\n<function=tide>\n" + parameters + "</function>\n«</tool_call>»";
}

QString miniCpmCall(const QString& port) {
    return "«<function» name=\"tide\">«<param» name=\"port\">" + port + "«</param>»«</function>»";
}

QString parameter(const QString& name, const QString& value) {
    return "<parameter=" + name + ">\n" + value + "\n</parameter>\n";
}

} // namespace

void CallReaderTest::checkRow() {
    QFETCH(QString, family);
    QFETCH(QString, reply);
    GuardedReply guarded(families.at(family), {.definitions = tools});
    const std::vector<Token> tokens = tokensOf(reply, guarded.model.tokenizer);
    const bool isWritten = guarded.write(tokens) == tokens.size();
    const bool isAllowed = guarded.end() && isWritten;
    const Step& step = guarded.step;
    std::string calls;
    for (const ToolCall& call : step.toolCalls)
        calls += call.id + (call.id.empty() ? "" : " ") + call.name + call.arguments;
    QTEST(QString::fromStdString(calls), "calls");
    QTEST(QString::fromStdString(step.text), "answer");
    QTEST(QString::fromStdString(step.thinking), "thinking");
    QCOMPARE(isAllowed, !ledAway.contains(QTest::currentDataTag()));
}

void CallReaderTest::aCallEndsTheThinking_data() {
    addColumns();
    row("Qwen3.5", "at once", qwen, hull);
    row("Qwen3.5", "after a thought", "Look it up.\n" + qwen + "\n" + qwen, hull + hull, "", "Look it up.");
    row("Qwen3.5", "closed afterwards", "Hm" + qwen + "«</think>»\n\nDone", hull, "Done", "Hm");
    row("Qwen3.5", "after a mention", "Use «<tool_call>» now.\n" + qwen, hull, "", "Use <tool_call> now.");
    row("Qwen3.5", "and goes on thinking", "Maybe " + qwen + " but no.«</think>»Done", hull, "Done", "Maybe but no.");
    row("Mistral", "and goes on thinking", R"(«[THINK]»Hm«[TOOL_CALLS]»tide«[ARGS]»{"port": "Hull"} no«[/THINK]»Done)",
        hull, "Done", "Hm no");
    row("Qwen3", "never closed", "«<think>»Hm\n" + hermes, hull, "", "Hm");
    row("GLM", "never closed", "Hm«<tool_call>»tide<arg_key>port</arg_key><arg_value>Hull</arg_value>«</tool_call>»",
        hull, "", "Hm");
    row("Gemma", "never closed",
        "«<|channel>»thought\nHm«<|tool_call>»call:tide{port:«<|\"|>»a «<|\"|>»}«<tool_call|>»", R"(tide{"port":"a "})",
        "", "Hm");
    row("MiniCPM", "never closed", "«<think>»Hm" + miniCpmCall("Hull"), hull, "", "Hm");
    row("Mistral", "never closed", R"(«[THINK]»Hm«[TOOL_CALLS]»tide«[ARGS]»{"port": "Hull"})", hull, "", "Hm");
}

void CallReaderTest::talkOfCallsStaysText_data() {
    addColumns();
    const QString spelt = "<tool_call>\n" + function + "</tool_call>";
    row("Qwen3.5", "spelt in thinking", spelt + "«</think>»Done", "", "Done", spelt);
    row("Qwen3-Coder", "spelt in the answer", spelt, "", spelt);
    row("Qwen3.5", "a mention", "Use «<tool_call>» tags.\n«</think>»Done", "", "Done", "Use <tool_call> tags.");
    row("GLM", "a mention", "No «<tool_call>» tag«</think>»Done", "", "Done", "No <tool_call> tag");
    row("Qwen3", "a draft", "«<think>»" + hermes + "«</think>»" + hermes, hull, "",
        "<tool_call>\n" + object + "\n</tool_call>");
    row("LFM2", "a draft", "«<think>»«<|tool_call_start|>»[tide()]«<|tool_call_end|>» no«</think>»Done", "", "Done",
        "<|tool_call_start|>[tide()]<|tool_call_end|> no");
    for (const QString text : {"#include <functional>\n", "<function=other>\n</function>", "Write <function=tide>."})
        row("Qwen3-Coder", qPrintable(text.left(9)), text, "", text);
    for (const QString text : {R"({"name": "Ann"})", R"({"name": "tide", "height": 2})",
                               R"({"tools": [{"name": "tide", "parameters": {}}]})"})
        row("Llama", qPrintable(text), text, "", text);
    const QString plain = "<tool_call>\n" + object + "\n</tool_call>";
    row("Qwen3", "a draft that is thought over", "«<think>»" + hermes + " No.", "", "", plain + " No.");
    for (const auto& [family, call] :
         {std::pair{"Llama", object}, {"Granite", "[" + object + "]"}, {"Qwen3-Coder", function}})
        for (const QString form : {"Not this:\n```json\n%1\n```\nShall I?", "~~~\n%1", "````\n```\n%1", "Send `%1",
                                   "%1 is how.", "Like %1\n%1\nShall I?"})
            if (const QString text = form.arg(call); family != QString("Granite") || !form.startsWith("Like"))
                row(family, qPrintable(form.left(8)), text, "", text);
    row("MiniCPM", "C++", "#include «<function»al>", "", "#include <functional>");
    row("OLMo", "a mention", "Use «<function_calls>» for that.", "", "Use <function_calls> for that.");
    const QString atem = "<atem:function_calls><atem:invoke name=\"tide\"></atem:invoke></atem:function_calls>";
    row("Muse", "a draft", " to=self«<|message|>»" + atem + "«<|eom|>»«<|start|>»assistant«<|message|>»No", "", "No",
        atem);
    row("gpt-oss", "to Python", "«<|channel|>»commentary to=python«<|message|>»print(1)", "", "", "print(1)");
}

void CallReaderTest::forgivesWhatTheFamilysParserDoes_data() {
    addColumns();
    row("Qwen3-Coder", "no opening tag", function + "«</tool_call>»\n" + qwen, hull + hull);
    row("Qwen3-Coder", "neither tag", "Looking.\n" + function, hull, "Looking.");
    for (const QString text : {"Run `ls`:\n```sh\nls\n```", "A stray ` here."})
        row("Qwen3-Coder", qPrintable(text.left(7)), text + "\n" + function, hull, text);
    row("Qwen3-Coder", "no closing tag", "«<tool_call>»\n" + function + qwen, hull + hull);
    row("Qwen3-Coder", "two in a block", "«<tool_call>»" + function + function + "«</tool_call>»", hull + hull);
    row("Qwen3-Coder", "unclosed values", qwenCall("<parameter=port>\nHull\n<parameter=days>\n2\n") + qwen,
        R"(tide{"port":"Hull","days":2})" + hull);
    row("Qwen3-Coder", "a value with tags", qwenCall(parameter("port", "a </parameter> <parameter=days> b")),
        R"(tide{"port":"a </parameter> <parameter=days> b"})");
    row("Qwen3-Coder", "a name with a space", qwenCall(parameter("high water", "x")), R"(tide{"high water":"x"})");
    row("Qwen3", "after a broken one", "«<tool_call>»{oops«</tool_call>»" + hermes, hull,
        "<tool_call>{oops</tool_call>");
    row("Qwen3", "no arguments", R"(«<tool_call>»{"name": "tide", "arguments": null}«</tool_call>»)", "tide{}");
    row("Mistral", "an id", R"(«[TOOL_CALLS]»tide«[CALL_ID]»k3Xw81Qpz«[ARGS]»{"port": "Hull"})", "k3Xw81Qpz " + hull);
    row("Mistral", "an unusable id", R"(«[TOOL_CALLS]»tide«[CALL_ID]»7«[ARGS]»{"port": "Hull"})", hull);
    row("Mistral", "no [ARGS]", R"(«[TOOL_CALLS]»tide{"port": "Hull"})", hull);
    row("Mistral", "the older list", "«[TOOL_CALLS]»[" + object + "]", hull);
    row("Granite", "the other tag", "<tool_call>[" + object + "]", hull);
    row("Granite", "no tag", R"([{"arguments": {"port": "Hull"}, "name": "tide"}])", hull);
    row("Llama", "several", "«<|python_tag|>»" + object + "; " + object, hull + hull);
    row("Llama", "after text", "Looking.\n\n" + object, hull, "Looking.");
    row("Llama", "OpenAI's shape", R"({"type": "function", "function": )" + object + "}", hull);
    row("Gemma", "bare keys and values", "«<|tool_call>»call:tide{high water:9 am,days:2}«<tool_call|>»",
        R"(tide{"high water":"9 am","days":2})");
    row("MiniCPM", "several", "Looking.\n" + miniCpmCall("Hull") + "\n" + miniCpmCall("Hull"), hull + hull, "Looking.");
    row("OLMo", "a list", "«<function_calls>»[tide(port='Hull'), tide()]«</function_calls>»", hull + "tide{}");
    row("OLMo", "no closing tag", "«<function_calls>»\ntide(port='Hull')\n\ntide()\n", hull + "tide{}");
    row("gpt-oss", "no namespace", R"(«<|channel|>»commentary to=tide«<|message|>»{"port": "Hull"})", hull);
}

void CallReaderTest::valuesKeepTheirMeaning_data() {
    addColumns();
    const auto typed = [](const char* name, const QString& text, const QString& value) {
        row("Qwen3-Coder", qPrintable(name + (" " + text)), qwenCall(parameter(name, text)),
            QString(R"(tide{"%1":%2})").arg(name, value));
    };
    typed("port", "12", R"("12")");
    typed("code", "123", R"("123")");
    typed("tag", "123", R"("123")");
    typed("depth", "123", "123");
    typed("days", "[1]", R"("[1]")");
    typed("port", "doc:\n<parameter=days>\n3\nmore", R"("doc:\n<parameter=days>\n3\nmore")");
    typed("port", "x = '</parameter></function>'\ny", R"("x = '</parameter></function>'\ny")");
    typed("port", "a\n</parameter>\n</function>\nb", R"("a\n</parameter>\n</function>\nb")");
    typed("port", "a\n</function>\n«</tool_call>»\nb", R"("a\n</function>\n</tool_call>\nb")");
    typed("days", "007", "7");
    typed("days", "null", "null");
    typed("dry", "TRUE", "true");
    typed("berth", "007", R"("007")");
    typed("berth", "1.5", R"("1.5")");
    typed("note", "None", "null");
    row("MiniCPM", "CDATA", miniCpmCall("<![CDATA[a«</param>»«<param» name=\"days\">\n]]>"),
        R"(tide{"port":"a</param><param name=\"days\">\n"})");
    row("Qwen3", "a long integer",
        R"(«<tool_call>»{"name": "tide", "arguments": {"days": [123456789012345678901234]}}«</tool_call>»)",
        R"(tide{"days":[123456789012345678901234]})");
    row("Mistral", "half an emoji", R"(«[TOOL_CALLS]»tide«[ARGS]»{"port": "\ud83c \ud83c\udf84"})",
        "tide{\"port\":\"\uFFFD 🎄\"}");
    row("LFM2", "Python's literals",
        R"(«<|tool_call_start|>»[tide(a='\d\xe9\101\U0001F384', b=(1, .5), c="""x"y""",),]«<|tool_call_end|>»)",
        R"(tide{"a":"\\déA🎄","b":[1,0.5],"c":"x\"y"})");
}

QTEST_GUILESS_MAIN(CallReaderTest)
#include "call_reader_test.moc"
