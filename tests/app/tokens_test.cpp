#include "tests/app/chat_fixture.h"

#include <QDir>

using namespace parlor::app;
using namespace parlor::test;

namespace {

constexpr auto thinkingTemplate = "{{ messages[-1].content }}{{ '<think>' if add_generation_prompt }}";

QByteArray spellingOf(const QList<RatedToken>& tokens) {
    QByteArray bytes;
    for (const RatedToken& token : tokens)
        bytes += token.chosen.spelling;
    return bytes;
}

} // namespace

/// The tokens that are kept with a reply, branching from them, and how thinking starts and ends.
class TokensTest : public QObject, ChatFixture {
    Q_OBJECT

    TokenRecord record(int row = 1) const {
        const auto kept = app_->chat.tokensOf(row);
        return kept ? *kept : TokenRecord();
    }

    void ask(const QString& model = tinyModelFile()) {
        open(model);
        send("Hello");
        settle();
    }

    void restart() {
        const ChatId id = app_->chat.id();
        start();
        app_->chat.open(id);
    }

    QString modelWithTemplate(const QString& name, const QByteArray& source) const {
        for (const QFileInfo& file : QDir(tinyModelFolder()).entryInfoList({"*.json", "*.safetensors"}))
            saved(home_->filePath(name + u'/' + file.fileName()), contentsOf(file.filePath()));
        saved(home_->filePath(name + "/chat_template.jinja"), source);
        return home_->filePath(name);
    }

private slots:
    void init() { startAfresh(); }
    void cleanup() { app_.reset(); }

    void readsTheFirstFormatAndNoOther() {
        const QByteArray fields = QByteArray::fromHex("00000002 006d  01 00  0000000000000002  00000001 70  00000001"
                                                      "00000007 3e800000 00000002 6869  00000001"
                                                      "00000009 3f000000 00000001 61");
        const QByteArray bytes = '\1' + qCompress(fields);
        const TokenRecord read = TokenRecord::fromBytes(bytes).value_or(TokenRecord());
        QCOMPARE(read.model, "m");
        QVERIFY(read.thinking == false);
        QCOMPARE(read.characters, 2);
        QCOMPARE(read.prompt, "p");
        QCOMPARE(read.tokens.value(0).choices(), (QList<TokenChoice>{{9, 0.5F, "a"}, {7, 0.25F, "hi"}}));
        QCOMPARE(qUncompress(read.toBytes().mid(1)), fields);
        QVERIFY(!TokenRecord::fromBytes('\2' + qCompress(fields)));
        QVERIFY(!TokenRecord::fromBytes('\1' + qCompress(fields.chopped(3))));
        QVERIFY(!TokenRecord::fromBytes({}));
    }

    void aBranchKeepsTheEarlierTokensAndReadsOnlyTheNewOne() {
        ask();
        const TokenRecord first = record();
        const QString text = messages()[1].text();
        QCOMPARE(first.tokens.size(), 8);
        QCOMPARE(first.tokens[3].chosen, first.tokens[3].likeliest[0]);
        int read = -1;
        connect(&app_->engine, &EngineThread::token, this,
                [&](RequestId, const TokenEvent& event) { read = event.stats.readTokens; });

        app_->chat.branchFrom(1, 3, 1);
        settle();
        QCOMPARE(read, 1);
        QCOMPARE(record().tokens.first(3), first.tokens.first(3));
        QCOMPARE(record().tokens[3].chosen, first.tokens[3].likeliest[1]);
        QCOMPARE(record().prompt, first.prompt + spellingOf(record().tokens.first(4)));
        QCOMPARE(messages()[1].details.tokens, record().tokens.size());
        QVERIFY(messages()[1].text() != text);

        app_->chat.stepBranch(1, -1);
        QCOMPARE(record().tokens, first.tokens);
        QCOMPARE(messages()[1].text(), text);
    }

    void continueAddsToTheTokensAfterARestart() {
        values().replyLimit()->set(16);
        ask();
        const QByteArray whole = spellingOf(record().tokens);
        const QString text = messages()[1].text();
        values().replyLimit()->set(8);
        app_->chat.regenerate(1);
        settle();
        restart();
        app_->chat.continueReply();
        settle();
        QCOMPARE(spellingOf(record().tokens), whole);
        QCOMPARE(messages()[1].text(), text);

        restart();
        app_->chat.branchFrom(1, 11, 0);
        settle();
        QVERIFY(spellingOf(record().tokens).startsWith(whole));
        QCOMPARE(record().tokens.size(), 12 + 8);
    }

    void quittingInMidReplyKeepsItsTokens() {
        values().replyLimit()->set(1'000'000);
        open(tinyModelFile());
        send("Hello");
        WAIT_UNTIL(!messages()[1].text().isEmpty());
        restart();
        QVERIFY(!record().tokens.isEmpty());
        QCOMPARE(record().characters, messages()[1].length());
    }

    void anotherModelNeitherBranchesNorAddsToTheTokens() {
        ask();
        const TokenRecord first = record();
        const ChatMessage before = messages()[1];
        open(tinyModelFolder());
        app_->chat.branchFrom(1, 3, 1);
        QCOMPARE(messages()[1].id, before.id);
        app_->chat.continueReply();
        settle();
        QVERIFY(messages()[1].text().startsWith(before.text()) && messages()[1].text() != before.text());
        QCOMPARE(record().tokens, first.tokens);

        // The tokens now cover only its start, so its own model goes on from the text too.
        const QString longer = messages()[1].text();
        open(tinyModelFile());
        app_->chat.continueReply();
        settle();
        QVERIFY(messages()[1].text().startsWith(longer));
    }

    void tokensOfAnotherVocabularyAreRefused() {
        ask();
        const ChatMessage before = messages()[1];
        TokenRecord changed = record();
        changed.tokens[0].chosen.spelling += "x";
        app_->store.saveTokens(before.id, changed.toBytes());
        app_->chat.continueReply();
        settle();
        VERIFY_MENTIONS(messages()[1].details.error, "file has changed");
        QCOMPARE(messages()[1].text(), before.text());
    }

    void aBudgetEndsTheThinkingAndABranchReopensIt() {
        open(tinyModelFile());
        app_->settings.chatTemplate()->setSource(thinkingTemplate);
        values().replyLimit()->set(40);
        values().thinkingBudget()->set(6);
        send("Hello");
        settle();
        QVERIFY(!messages()[1].thinking().isEmpty() && !messages()[1].text().isEmpty());
        QList<RatedToken> dictated = record().tokens;
        dictated.removeIf([](const RatedToken& token) { return !token.isDictated(); });
        QCOMPARE(spellingOf(dictated), "\n</think>\n\n");

        values().thinkingBudget()->reset();
        app_->chat.branchFrom(1, 2, 1);
        settle();
        QVERIFY(!messages()[1].thinking().isEmpty());
        QCOMPARE(messages()[1].text(), "");
    }

    void thinkingFollowsTheTemplateUntilChosenForTheModel() {
        const QString quiet = modelWithTemplate("quiet", "{{ messages[-1].content }}{{ ' think' if thinking }}");
        const QString eager = modelWithTemplate("eager", "{{ messages[-1].content }}{{ '!' if thinking is false }}");
        ask(quiet);
        QCOMPARE(record().prompt, "Hello");
        QVERIFY(!app_->settings.thinking());
        open(eager);
        QVERIFY(app_->settings.thinking());

        app_->settings.setThinking(false);
        open(quiet);
        app_->settings.setThinking(true);
        app_->chat.regenerate(1);
        settle();
        QCOMPARE(record().prompt, "Hello think");
        open(eager);
        QVERIFY(!app_->settings.thinking());
    }

    void theSpeedsAreThoseOfTheLatestReply() {
        Gauges gauges;
        for (int eighth = 0; eighth <= 400; ++eighth)
            gauges.showProgress({.replyTokens = 1 + 4 * eighth, .replySeconds = eighth / 8.0}, {});
        QCOMPARE(gauges.speeds(), QVariantList(Gauges::mostSpeeds(), 32.0));
        gauges.showResult({.replyTokens = 1601});
        QCOMPARE(gauges.speeds().size(), Gauges::mostSpeeds());
        gauges.showProgress({.replyTokens = 1}, {});
        QVERIFY(gauges.speeds().isEmpty());
    }
};

QTEST_GUILESS_MAIN(TokensTest)
#include "tokens_test.moc"
