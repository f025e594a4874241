#include "tests/engine/text/tool_families.h"

#include <QTest>

#include <chrono>
#include <random>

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
    void aLongStringGrows_data();
    void aLongStringGrows();
    void whatIsUncertainIsHeldBack_data();
    void whatIsUncertainIsHeldBack();
    void awkwardValuesKeepThePromise_data() { aLongStringGrows_data(); }
    void awkwardValuesKeepThePromise();
    void aLongArgumentDoesNotSlowTheSteps_data() { aLongStringGrows_data(); }
    void aLongArgumentDoesNotSlowTheSteps();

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

std::string shown(const std::vector<ToolCall>& calls) {
    std::string text;
    for (const ToolCall& call : calls)
        text += call.id + (call.id.empty() ? "" : " ") + call.name + call.arguments;
    return text;
}

bool isStartOf(const ToolCall& start, const ToolCall& call) {
    return start.name == call.name && (start.id.empty() || start.id == call.id) &&
           call.arguments.starts_with(start.arguments);
}

bool areStartsOf(const std::vector<ToolCall>& starts, const std::vector<ToolCall>& calls) {
    return starts.size() <= calls.size() && std::equal(starts.begin(), starts.end(), calls.begin(), isStartOf);
}

/// A reply of one family's that is asked for its pending calls.
struct WatchedReply {
    explicit WatchedReply(const QString& family)
        : reply(families.at(family), {.definitions = tools}), text(reply.model.tokenizer, &reply.prompt) {}

    std::vector<Token> tokens(const QString& written) const { return tokensOf(written, reply.model.tokenizer); }

    /// Starts afresh, and takes from 1 to `longestStep` tokens at each step, since the vocabulary has only bytes.
    /// Returns the calls that are given or pending after each step, and last those of the reply that has ended.
    std::vector<std::vector<ToolCall>> watch(const QString& written, unsigned longestStep, unsigned seed = 1) {
        text = ReplyText(reply.model.tokenizer, &reply.prompt);
        std::mt19937 random(seed);
        std::vector<std::vector<ToolCall>> seen;
        Step step;
        const auto look = [&] {
            const std::vector<ToolCall> pending = text.pendingCalls();
            std::ranges::copy(pending, std::back_inserter(seen.emplace_back(step.toolCalls)));
        };
        std::size_t left = 0;
        for (const Token token : tokens(written)) {
            left = left > 0 ? left : 1 + random() % longestStep;
            text.add(token, step);
            if (--left == 0)
                look();
        }
        step.stop = StopReason::End;
        text.finish(step);
        look();
        return seen;
    }

    /// Says where a step's calls are not the start of the next step's. Empty if they always are.
    std::string brokenPromise(const QString& written, unsigned longestStep, unsigned seed) {
        const auto seen = watch(written, longestStep, seed);
        for (std::size_t index = 1; index < seen.size(); ++index) {
            const std::string before = shown(seen[index - 1]);
            if (!areStartsOf(seen[index - 1], seen[index]) || QString::fromStdString(before).toStdString() != before)
                return written.toStdString() + "\ngave " + before + "\nthen " + shown(seen[index]);
        }
        return {};
    }

    GuardedReply reply;
    ReplyText text;
};

/// How a family writes a string.
enum class Spelling { Json, Python, Bytes };

QString spelt(QString text, Spelling spelling) {
    if (spelling == Spelling::Bytes)
        return text;
    text.replace("\\", "\\\\").replace("\n", "\\n").replace("\t", "\\t");
    return spelling == Spelling::Json ? text.replace("\"", "\\\"").replace("🎄", "\\ud83c\\udf84")
                                      : text.replace("'", "\\'").replace("é", "\\xe9");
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
    QTEST(QString::fromStdString(shown(step.toolCalls)), "calls");
    QTEST(QString::fromStdString(step.text), "answer");
    QTEST(QString::fromStdString(step.thinking), "thinking");
    QCOMPARE(isAllowed, !ledAway.contains(QTest::currentDataTag()));

    WatchedReply watched(family);
    for (unsigned seed = 0; seed < 16; ++seed) {
        const std::string broken = watched.brokenPromise(reply, 1 + seed, seed);
        QVERIFY2(broken.empty(), broken.c_str());
    }
    QTEST(QString::fromStdString(shown(watched.watch(reply, 1).back())), "calls");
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
    row("Qwen3", "a name twice", R"(«<tool_call>»{"name": "tide", "arguments": {"days": 1, "days": 2}}«</tool_call>»)",
        R"(tide{"days":1,"days":2})");
    row("Qwen3", "a long integer",
        R"(«<tool_call>»{"name": "tide", "arguments": {"days": [123456789012345678901234]}}«</tool_call>»)",
        R"(tide{"days":[123456789012345678901234]})");
    row("Mistral", "half an emoji", R"(«[TOOL_CALLS]»tide«[ARGS]»{"port": "\ud83c \ud83c\udf84"})",
        "tide{\"port\":\"\uFFFD 🎄\"}");
    row("LFM2", "Python's literals",
        R"(«<|tool_call_start|>»[tide(a='\d\xe9\101\U0001F384', b=(1, .5), c="""x"y""",),]«<|tool_call_end|>»)",
        R"(tide{"a":"\\déA🎄","b":[1,0.5],"c":"x\"y"})");
}

/// Each row has a call whose port is %1, and whose days are 2.
void CallReaderTest::aLongStringGrows_data() {
    QTest::addColumn<QString>("family");
    QTest::addColumn<QString>("form");
    QTest::addColumn<int>("spelling");
    // Llama's calls have no tag, so none is certain before the reply ends.
    std::set<QString> covered{"Llama"};
    const auto add = [&](const char* family, const QString& form, Spelling spelling) {
        covered.insert(family);
        QTest::newRow(family) << QString(family) << form << static_cast<int>(spelling);
    };
    const QString arguments = R"({"port": "%1", "days": 2})";
    const QString call = R"({"name": "tide", "arguments": )" + arguments + "}";
    const QString parameters = parameter("port", "%1") + parameter("days", "2");
    add("plain", "<tool_call>\n" + call + "\n</tool_call>", Spelling::Json);
    add("Qwen3", "«<tool_call>»\n" + call + "\n«</tool_call>»", Spelling::Json);
    add("Qwen3.5", qwenCall(parameters), Spelling::Bytes);
    add("Qwen3-Coder", qwenCall(parameters), Spelling::Bytes);
    add("GLM",
        "«<tool_call>»tide\n<arg_key>port</arg_key>\n<arg_value>%1</arg_value>\n"
        "<arg_key>days</arg_key><arg_value>2</arg_value>«</tool_call>»",
        Spelling::Bytes);
    add("Gemma", "«<|tool_call>»call:tide{port:«<|\"|>»%1«<|\"|>»,days:2}«<tool_call|>»", Spelling::Bytes);
    add("gpt-oss", "«<|channel|>»commentary to=functions.tide «<|constrain|>»json«<|message|>»" + arguments,
        Spelling::Json);
    add("Mistral", "«[TOOL_CALLS]»tide«[ARGS]»" + arguments, Spelling::Json);
    add("Granite", "«<|tool_call|>»[" + call + "]", Spelling::Json);
    add("LFM2", "«<|tool_call_start|>»[tide(port='%1', days=2)]«<|tool_call_end|>»", Spelling::Python);
    add("OLMo", "«<function_calls>»tide(port='''%1''', days=2)«</function_calls>»", Spelling::Python);
    add("MiniCPM", miniCpmCall("%1«</param>»«<param» name=\"days\">2"), Spelling::Bytes);
    add("Muse",
        " to=tide«<|message|>»<atem:function_calls>\n<atem:invoke name=\"tide\">\n<atem:parameter name=\"port\">%1"
        "</atem:parameter>\n<atem:parameter name=\"days\">2</atem:parameter>\n</atem:invoke>\n</atem:function_calls>",
        Spelling::Bytes);
    QCOMPARE(covered.size(), families.size());
}

void CallReaderTest::aLongStringGrows() {
    QFETCH(QString, family);
    QFETCH(QString, form);
    QFETCH(int, spelling);
    const QString line = "\t<p class=\"a\">it's é\\ 🎄</p>\n";
    const QString json = R"(\t<p class=\"a\">it's é\\ 🎄</p>\n)";
    WatchedReply watched(family);
    for (int lines = 0; lines < 12; ++lines) {
        const QString start = form.section("%1", 0, 0) + spelt(line.repeated(lines) + "x", Spelling(spelling));
        const auto seen = watched.watch(start, 1);
        QCOMPARE(QString::fromStdString(shown(seen[seen.size() - 2])), R"(tide{"port":")" + json.repeated(lines) + "x");
    }
    const QString reply = form.arg(spelt(line.repeated(12), Spelling(spelling)));
    QCOMPARE(QString::fromStdString(shown(watched.watch(reply, 1).back())),
             R"(tide{"port":")" + json.repeated(12) + R"(","days":2})");
    for (unsigned seed = 0; seed < 8; ++seed) {
        const std::string broken = watched.brokenPromise(reply + reply, 1 + seed, seed);
        QVERIFY2(broken.empty(), broken.c_str());
    }
}

void CallReaderTest::whatIsUncertainIsHeldBack_data() {
    addColumns();
    const QString start = R"(«<tool_call>»{"name": "tide", "arguments": )";
    row("Qwen3", "a number", start + R"({"a": [1, {"b": True}], "days": 1)", R"(tide{"a":[1,{"b":true}])");
    row("Qwen3", "half a pair", start + R"({"port": "a\ud83c\u)", R"(tide{"port":"a)");
    row("Qwen3", "no name yet", R"(«<tool_call>»{"arguments": {"port": "Hull"}, "name": "ti)", "");
    row("Qwen3", "the name last", R"(«<tool_call>»{"arguments": {"port": "Hull"}, "name": "tide")", hull);
    row("Qwen3", "in thinking", "«<think>»" + start + "{}", "");
    row("plain", "in code", "```\n<tool_call>" + object, "");
    row("Llama", "no tag", object, "");
    row("Qwen3-Coder", "no tag", function, "");
    const auto tagged = [](const char* name, const QString& text, const QString& value) {
        row("Qwen3-Coder", qPrintable(name + (" " + text)),
            QString("«<tool_call>»\n<function=tide>\n<parameter=%1>\n").arg(name) + text,
            QString(R"(tide{"%1":%2)").arg(name, value));
    };
    tagged("port", "12", R"("12)");
    tagged("port", "a \n\n</param", R"("a \n)");
    tagged("port", "a </parameter> b", R"("a )");
    tagged("berth", "12 ", "");
    tagged("berth", "12 b", R"("12 b)");
    tagged("note", "None", "");
    tagged("note", "Nonesuch b", R"("Nonesuch b)");
    tagged("other", "[1, 2] ", "");
    tagged("days", "2\n</parameter>\n<parameter=", "2");
    row("MiniCPM", "CDATA", "«<function» name=\"tide\">«<param» name=\"port\"><![CDATA[a", R"(tide{"port":)");
    row("GLM", "a mention", "«</think>»«<tool_call>» is the", "");
    row("Mistral", "half an id", "«[TOOL_CALLS]»tide«[CALL_ID]»k3X", "");
    row("Mistral", "an id, and a second call",
        R"(«[TOOL_CALLS]»tide«[CALL_ID]»k3Xw81Qpz«[ARGS]»{"port": "Hull"}«[TOOL_CALLS]»tide«[ARGS]»{"port": "H)",
        "k3Xw81Qpz " + hull + R"(tide{"port":"H)");
    row("Mistral", "ids in a list",
        R"(«[TOOL_CALLS]»[{"name": "tide", "arguments": {}, "id": "k3Xw81Qpz"},)"
        R"( {"name": "tide", "id": "p0Lm27Rst", "arguments": {)",
        "tide{}p0Lm27Rst tide{");
    row("LFM2", "a tuple", "«<|tool_call_start|>»[tide(), tide(a=(1, 2), b=(3", R"(tide{}tide{"a":[1,2])");
    row("LFM2", "quotes", "«<|tool_call_start|>»[tide(a='''x''", R"(tide{"a":"x)");
}

void CallReaderTest::whatIsUncertainIsHeldBack() {
    QFETCH(QString, family);
    QFETCH(QString, reply);
    const auto seen = WatchedReply(family).watch(reply, 1);
    QTEST(QString::fromStdString(shown(seen[seen.size() - 2])), "calls");
}

/// The value is made of scraps of syntax, and the reply may lose its last tags.
void CallReaderTest::awkwardValuesKeepThePromise() {
    QFETCH(QString, family);
    QFETCH(QString, form);
    const QStringList scraps =
        QString("\n| |a|é|12|.5|None|[|]|{|}|(|)|,|:|'|\"|\\|\\ud83c|\\udf84|\\1|\\\n|<|<![CDATA[|]]>|</parameter>|"
                "\n</parameter>\n|\n<parameter=dry>\n|</function>|</arg_value>|<arg_key>|</atem:parameter>|"
                "\", \"port\": \"|', a=('")
            .split(u'|');
    const QStringList keys = {"port", "berth", "note", "days", "other"};
    WatchedReply watched(family);
    std::mt19937 random(1);
    int finished = 0;
    for (unsigned seed = 0; seed < 1000; ++seed) {
        QString value;
        for (auto count = random() % 6; count > 0; --count)
            value += scraps[static_cast<int>(random() % scraps.size())];
        QString reply = QString(form).replace("port", keys[static_cast<int>(random() % keys.size())]).arg(value);
        if (seed % 4 == 0)
            reply.remove("2\n</parameter>").remove("«</tool_call>»");
        if (watched.watch(reply, 100).back().size() != 1)
            continue;
        ++finished;
        const std::string broken = watched.brokenPromise(reply, 1 + seed % 3, seed);
        QVERIFY2(broken.empty(), broken.c_str());
    }
    QCOMPARE_GT(finished, 400);
}

void CallReaderTest::aLongArgumentDoesNotSlowTheSteps() {
    QFETCH(QString, family);
    QFETCH(QString, form);
    QFETCH(int, spelling);
    WatchedReply watched(family);
    const QString line = spelt("    if (a < b)\n        print(\"é\");\n", Spelling(spelling));
    std::vector<double> microseconds;
    Step step;
    for (const Token token : watched.tokens(form.section("%1", 0, 0) + line.repeated(1450))) {
        watched.text.add(token, step);
        const auto started = std::chrono::steady_clock::now();
        watched.text.pendingCalls();
        microseconds.push_back(
            std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - started).count());
    }
    const auto median = [](std::span<double> times) {
        std::ranges::sort(times);
        return times[times.size() / 2];
    };
    const double early = median(std::span(microseconds).subspan(200, 1000));
    const double late = median(std::span(microseconds).last(1000));
    qInfo("%.1f microseconds at first, and %.1f after 50 KB", early, late);
    QCOMPARE_GT(watched.text.pendingCalls().at(0).arguments.size(), std::size_t{50'000});
    // The text is some 70 times as long by then.
    QCOMPARE_LT(late, 15 * early);
}

QTEST_GUILESS_MAIN(CallReaderTest)
#include "call_reader_test.moc"
