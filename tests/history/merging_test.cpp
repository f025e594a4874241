#include "tests/app/chat_fixture.h"

using namespace parlor::app;
using namespace parlor::test;

/// Importing a chat that is here already.
class MergingTest : public QObject, ChatFixture {
    Q_OBJECT

    /// A message for each letter, in turn the user's and a reply.
    static Conversation exported(const QString& letters) {
        Conversation chat;
        chat.uid = "chatgpt/1";
        for (const QChar letter : letters) {
            chat.add({.id = chat.leaf + 1,
                      .parent = chat.leaf,
                      .role = chat.leaf % 2 == 0 ? MessageRole::User : MessageRole::Assistant,
                      .parts = {TextPart{letter}},
                      .created = chat.updated = 1000 + chat.leaf});
            ++chat.leaf;
        }
        return chat;
    }

    Brought bring(const Conversation& chat) const { return app_->store.bring({chat}).value(0); }

    QString shown() const {
        QString letters;
        for (const ChatMessage& message : messages())
            letters += message.text();
        return letters;
    }

private slots:
    void init() { startAfresh(); }
    void cleanupTestCase() { app_.reset(); }

    void aDeletedMessageStaysAway() {
        app_->chat.open(bring(exported("AbCdEf")).chat);
        app_->chat.removal()->remove(2);
        QCOMPARE(bring(exported("AbCdEf")).messages, 0);
        QCOMPARE(bring(exported("AbCdEfGh")).messages, 2);
        QCOMPARE(shown(), "AbEfGh");
    }

    void aLaterExportBringsTheFilesThatWereMissing() {
        Conversation lacking = exported("Ab");
        lacking.at(1).setAttachments({{.name = "map.txt", .text = missingFileText}});
        Conversation whole = exported("Ab");
        whole.at(1).setAttachments({{.name = "map.txt", .text = "North"}});
        app_->chat.open(bring(lacking).chat);
        bring(whole);
        bring(lacking);
        QCOMPARE(app_->store.load(app_->chat.id()).value_or(Conversation()).messages().size(), 2U);
        QCOMPARE(messages().first().attachments().value(0).text, "North");
    }

    void aChatThatIsBeingAnsweredGrowsAfterwards() {
        app_->chat.open(bring(exported("Ab")).chat);
        open(tinyModelFile());
        values().replyLimit()->set(2);
        send("Mine");
        bring(exported("AbCd"));
        settle();
        app_->chat.stepBranch(2, 1);
        QCOMPARE(shown(), "AbCd");
    }

    void aChatThatIsUndeletedKeepsApartFromItsNewCopy() {
        const ChatId first = bring(exported("Ab")).chat;
        app_->store.setDeleted({first}, true);
        QVERIFY(bring(exported("Ab")).isNew);
        app_->store.setDeleted({first}, false);
        QVERIFY(app_->store.load(first).value_or(exported({})).uid != "chatgpt/1");
    }

    void anArchivesUnsentMessageReachesTheComposer() {
        app_->store.bringUnsent({.role = MessageRole::User, .parts = {TextPart{"Half a thought"}}});
        QCOMPARE(app_->chat.unsentText(), "Half a thought");
    }
};

QTEST_GUILESS_MAIN(MergingTest)
#include "merging_test.moc"
