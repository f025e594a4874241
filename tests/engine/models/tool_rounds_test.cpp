#include "tests/engine/models/conversation.h"
#include "tests/support/test_data.h"

#include <QTest>

using namespace parlor;
using namespace parlor::test;

// The class comes first, as moc loses its way in the raw strings.
/// What a loop of calls and results needs of a session. The tiny models' template has no tools.
class ToolRoundsTest : public QObject {
    Q_OBJECT

private slots:
    void aCallThatTheGivenTokensOpenIsHeldAndHasOdds();
    void aWholeCallInTheGivenTokensIsNotGivenAgain();
    void aContinuedReplyKeepsItsToolsAndSpellsNoCall();
    void aRequiredCallCanBeContinued();
    void readingAheadTakesInTheTools();
    void aRoundReadsOnlyItsResult_data() { addEachKindOfCache(); }
    void aRoundReadsOnlyItsResult();
};

namespace {

const std::string tools = R"([{"function": {"name": "tide", "parameters": {"required": ["port"],
                              "properties": {"port": {"enum": ["Hull", "Leith"]}}}}}])";
const std::string call = "<tool_call>\n{\"name\": \"tide\", \"arguments\": {\"port\": \"Hull\"}}\n</tool_call>";

void offerTools(Conversation& talk) {
    talk.messages = {{"user", "hello"}};
    talk.chat.tools = {.definitions = tools, .enforced = true};
}

/// Until the reply has a call, or ends.
Step untilCall(Conversation& talk) {
    talk.start();
    Step step;
    while (!step.stop && step.toolCalls.empty())
        step = talk.session.step();
    return step;
}

} // namespace

void ToolRoundsTest::aCallThatTheGivenTokensOpenIsHeldAndHasOdds() {
    Conversation talk("llama", 1024, 64);
    offerTools(talk);
    talk.chat.replyStart = talk.tokenizer.encode("Looking.\n<tool_call>");
    for (const std::uint64_t seed : {1, 2, 3}) {
        talk.options = {.sampling = {.temperature = 1, .seed = seed}, .maxTokens = 300, .alternatives = 2};
        const Step step = untilCall(talk);
        QVERIFY(!step.toolCalls.empty());
        const std::string made = step.toolCalls[0].name + step.toolCalls[0].arguments;
        QVERIFY2(made == R"(tide{"port":"Hull"})" || made == R"(tide{"port":"Leith"})", made.c_str());
        QCOMPARE(step.odds.value_or(Odds()).likeliest.size(), 2U);
        QCOMPARE(step.odds.value_or(Odds()).chosen.token, step.token);
    }
    talk.chat.tools.enforced = false;
    QVERIFY(untilCall(talk).toolCalls.empty());
}

void ToolRoundsTest::aWholeCallInTheGivenTokensIsNotGivenAgain() {
    Conversation talk("llama", 1024, 64);
    offerTools(talk);
    talk.options.ignoreEnd = false;
    // Mistral's calls have no closing tag.
    const std::string mistral = "{# [ARGS] #}{{ tools }}{{ messages[0].content }}";
    for (const auto& [source, text] : {std::pair(std::string(), call), {mistral, R"([TOOL_CALLS]tide[ARGS]{})"}})
        for (const char* end : {"", "<|im_end|>"}) {
            talk.chat.templateSource = source;
            talk.chat.replyStart = talk.tokenizer.encode(MarkedText{{"Looking." + text + end}});
            QVERIFY(untilCall(talk).toolCalls.empty());
            QCOMPARE(talk.progress().replyStart.content, "Looking.");
            QCOMPARE(talk.progress().replyStart.toolCalls.size(), 1U);
        }
}

void ToolRoundsTest::aContinuedReplyKeepsItsToolsAndSpellsNoCall() {
    Conversation talk("llama", 1024, 64);
    offerTools(talk);
    talk.start();
    const std::string prompt = talk.spell(talk.progress().prompt);
    VERIFY_CONTAINS(prompt, "Leith");
    talk.chat.continuesLast = true;
    for (const std::string& text : {call, call.substr(0, call.size() - 1)}) {
        talk.messages = {{"user", "hello"}, {"assistant", text}};
        QVERIFY(untilCall(talk).toolCalls.empty());
        QCOMPARE(talk.spell(talk.progress().prompt), prompt + text);
        QVERIFY(talk.reply().text.find("tide") == std::string::npos);
    }
}

void ToolRoundsTest::aRequiredCallCanBeContinued() {
    Conversation talk("llama", 1024, 64);
    offerTools(talk);
    talk.options.maxTokens = 200;
    talk.chat.tools = {.definitions = tools, .required = true};
    // The second is not how such a reply may start.
    for (const char* start : {"<tool", "Well.\n<tool_call>"}) {
        talk.chat.replyStart = talk.tokenizer.encode(start);
        QVERIFY(!untilCall(talk).toolCalls.empty());
    }
}

void ToolRoundsTest::readingAheadTakesInTheTools() {
    Conversation talk("llama", 1024, 64);
    talk.messages = {{"user", "hello"}};
    const int withoutTools = talk.session.measureChat(talk.messages).tokens;
    offerTools(talk);
    talk.session.startReadingAhead(talk.messages, talk.chat);
    finishReply(talk.session);
    talk.chat.tools.forbidden = true;
    const PromptSize size = talk.session.measureChat(talk.messages, talk.chat);
    QCOMPARE_GT(size.tokens, withoutTools + 50);
    QCOMPARE_LE(size.unreadTokens, withoutTools);
    talk.reply();
    QCOMPARE(talk.progress().readTokens, size.unreadTokens);
    VERIFY_CONTAINS(talk.spell(std::span(talk.progress().prompt).first(talk.session.pinnedTokens())), "Leith");
}

void ToolRoundsTest::aRoundReadsOnlyItsResult() {
    QFETCH(std::string, model);
    QFETCH(int, context);
    Conversation talk(model, context, 64);
    offerTools(talk);
    talk.options.maxTokens = 1;
    talk.chat.replyStart = talk.tokenizer.encode("Looking.\n\n" + call + "\n" + call);
    talk.reply();
    talk.chat.replyStart.clear();
    talk.messages.insert(talk.messages.end(), {talk.progress().replyStart, {"tool", "High"}, {"tool", "Low"}});
    talk.reply();
    QCOMPARE(talk.spell(std::span(talk.progress().prompt).subspan(talk.progress().reusedTokens)),
             "<|im_end|>\n<|im_start|>user\n<tool_response>\nHigh\n</tool_response>\n<tool_response>\nLow\n"
             "</tool_response><|im_end|>\n<|im_start|>assistant\n");
}

QTEST_GUILESS_MAIN(ToolRoundsTest)
#include "tool_rounds_test.moc"
