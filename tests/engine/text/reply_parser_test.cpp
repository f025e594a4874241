#include "engine/text/reply_parser.h"
#include "tests/engine/text/chat_support.h"

#include <QTest>

using namespace parlor;
using namespace parlor::test;

namespace {

const std::map<QString, TinyModel::Options> vocabularies = {
    {"plain", {}},
    {"control", {.controls = {"<think>", "</think>", "<tool_call>"}}},
    {"added", {.markers = {"<think>", "</think>", "<tool_call>"}}},
    {"mistral", {.controls = {"[THINK]", "[/THINK]"}}},
    {"granite", {.controls = {"<|start_of_role|>"}}},
    {"gemma", {.controls = {"<|channel>", "<channel|>"}}},
    {"gpt-oss", {.controls = {"<|start|>", "<|channel|>", "<|message|>", "<|end|>"}}},
    {"muse", {.controls = {"<|start|>", "<|message|>", "<|eom|>"}}},
};

/// Pushes a reply a character at a time, but for the tokens that it names in «guillemets».
ReplyDelta parse(const TinyModel& model, const ChatPrompt& prompt, const QString& reply) {
    ReplyParser parser(model.tokenizer, prompt);
    ReplyDelta whole;
    const auto collect = [&](const ReplyDelta& delta) {
        QVERIFY(QByteArrayView(delta.thinking).isValidUtf8() && QByteArrayView(delta.answer).isValidUtf8());
        whole = {whole.thinking + delta.thinking, whole.answer + delta.answer, whole.ends || delta.ends};
    };
    for (qsizetype at = 0; at < reply.size(); ++at) {
        if (reply[at] == u'«') {
            const qsizetype end = reply.indexOf(u'»', at);
            const Token token = model.tokenizer.find(reply.mid(at + 1, end - at - 1).toStdString()).value_or(-1);
            collect(parser.push(token, model.tokenizer.bytes(token)));
            at = end;
        } else {
            const std::string character = reply.mid(at, 1).toStdString();
            collect(parser.push(model.tokenizer.encode(character).back(), character));
        }
    }
    collect(parser.finish());
    return whole;
}

} // namespace

class ReplyParserTest : public QObject {
    Q_OBJECT

private slots:
    void splitsThinkingFromTheAnswer_data() {
        for (const char* column : {"vocabulary", "generationPrompt", "reply", "thinking", "answer"})
            QTest::addColumn<QString>(column);
        const auto row = [](const QString& vocabulary, const char* name) -> QTestData& {
            return QTest::addRow("%s: %s", qPrintable(vocabulary), name) << vocabulary;
        };
        for (const QString vocabulary : {"control", "added", "plain"}) {
            const QString open = vocabulary == "plain" ? "<think>" : "«<think>»";
            const QString close = vocabulary == "plain" ? "</think>" : "«</think>»";
            row(vocabulary, "both") << "" << "\n" + open + "\né\n\nb \n" + close + "\n\n  x\n" << "é\n\nb" << "  x\n";
            row(vocabulary, "no thinking") << "" << " \n<thin 世 " << "" << " \n<thin 世 ";
            row(vocabulary, "empty thinking") << "" << open + "\n\n" + close + " x" << "" << "x";
            row(vocabulary, "stopped in thinking") << "" << open + "a </thi" << "a </thi" << "";
            row(vocabulary, "opened by the template") << "<think>\n" << "a\n" + close + "\nx" << "a" << "x";
            row(vocabulary, "opened twice") << "<think>\n" << open + "a" + close + "x" << "a" << "x";
            row(vocabulary, "closed by the template") << "<think>\n\n</think>\n\n" << "x" << "" << "x";
            row(vocabulary, "two blocks") << "" << open + "a" + close + open + "b" + close + "x" << "a\n\nb" << "x";
        }
        for (const QString vocabulary : {"control", "added"}) {
            row(vocabulary, "spelt tags in thinking")
                << "" << "«<think>»a</think><tool_call>b«</think>»Done" << "a</think><tool_call>b" << "Done";
            row(vocabulary, "spelt opening") << "" << "<think>a" << "" << "<think>a";
        }
        row("added", "tags in the answer") << "" << "Use «<think>»a«</think>»." << "" << "Use <think>a</think>.";
        row("plain", "tags in the answer") << "<think>" << "a</think>x</think><think>" << "a" << "x</think><think>";
        row("plain", "false start") << "<think>" << "a<</</think>x" << "a<</" << "x";
        row("plain", "blank reply") << "" << " \n" << "" << " \n";
        row("plain", "channels are only tokens") << "" << "<|channel>thought\na" << "" << "<|channel>thought\na";
        const QString wrapped = "<think>a</think><response>x</response>";
        row("granite", "both") << "" << wrapped << "a" << "x";
        row("granite", "no thinking") << "" << "<response>x</response>" << "" << "<response>x</response>";
        row("plain", "Granite's tags") << "" << wrapped << "a" << "<response>x</response>";
        row("mistral", "both") << "" << "«[THINK]»a[/THINK]«[/THINK]»x" << "a[/THINK]" << "x";
        row("gemma", "both") << "" << "«<|channel>»thought\na\nb\n«<channel|>»x\ny" << "a\nb" << "x\ny";
        row("gemma", "closed by the template") << "<|channel>thought\n<channel|>" << "x" << "" << "x";
        row("gemma", "opened by the template") << "<|channel>thought\n" << "a«<channel|>»x" << "a" << "x";
        const QString analysis = "«<|channel|>»analysis«<|message|>»a<|end|>«<|end|>»«<|start|>»assistant";
        const QString final = "«<|channel|>»final«<|message|>»x";
        row("gpt-oss", "both") << "<|start|>assistant" << analysis + final << "a<|end|>" << "x";
        row("gpt-oss", "answer alone") << "<|start|>assistant" << final << "" << "x";
        row("gpt-oss", "no generation prompt") << "" << analysis + final << "a<|end|>" << "x";
        row("gpt-oss", "stopped in a header") << "<|start|>assistant" << analysis << "a<|end|>" << "";
        const QString toSelf = " to=self«<|message|>»a«<|eom|>»«<|start|>»assistant";
        row("muse", "both") << "<|start|>assistant" << toSelf + " to=user«<|message|>»x" << "a" << "x";
        row("muse", "two thoughts") << "<|start|>assistant" << toSelf + toSelf + "«<|message|>»x" << "a\n\na" << "x";
        row("muse", "answer alone") << "<|start|>assistant" << " to=user«<|message|>»to=self" << "" << "to=self";
    }

    void splitsThinkingFromTheAnswer() {
        QFETCH(QString, vocabulary);
        QFETCH(QString, generationPrompt);
        QFETCH(QString, reply);
        TinyModel::Options options = vocabularies.at(vocabulary);
        options.chatTemplate = "{{ messages[0].content }}</s>{{ opening_token if add_generation_prompt }}";
        const TinyModel model(options);
        const QString variables = "{\"opening_token\": \"AI:" + generationPrompt.replace("\n", "\\n") + "\"}";
        const ChatPrompt prompt = model.prompt({{"user", "Is it <think>"}}, {.variables = variables.toStdString()});

        const ReplyDelta whole = parse(model, prompt, reply);
        QTEST(QString::fromStdString(whole.thinking), "thinking");
        QTEST(QString::fromStdString(whole.answer), "answer");
        QVERIFY(!whole.ends);
    }

    void holdsBackOnlyWhatMayBeAMarker() {
        const TinyModel model({});
        ReplyParser parser(model.tokenizer, model.prompt({{"user", "Hi"}}));
        const Token ordinary = model.tokenizer.encode("a").back();
        QVERIFY(!parser.isThinking());
        QCOMPARE(parser.push(ordinary, "<think>é</").thinking, "é");
        QVERIFY(parser.isThinking());
        const ReplyDelta delta = parser.push(ordinary, "b></think>x <t");
        QCOMPARE(delta.thinking, "</b>");
        QCOMPARE(delta.answer, "x <t");
    }

    void endsAFallbackReplyAtItsMarker() {
        const TinyModel model({});
        for (const char* reply : {"a <|b<|im_end|>\nmore", "a <|b<|im_start|>user"}) {
            const ReplyDelta whole = parse(model, model.prompt({{"user", "Hi"}}), reply);
            QCOMPARE(whole.answer, "a <|b");
            QVERIFY(whole.ends);
        }
    }
};

QTEST_GUILESS_MAIN(ReplyParserTest)
#include "reply_parser_test.moc"
