#include "app/database/search_words.h"
#include "app/store/chat_store.h"
#include "tests/app/fixtures.h"

#include <QRandomGenerator>
#include <QTemporaryDir>

using namespace parlor::app;
using namespace parlor::test;

namespace {

Conversation chatSaying(const QStringList& texts, const QString& title = "Untitled") {
    Conversation chat;
    chat.title = title;
    for (const QString& text : texts) {
        chat.add({chat.leaf + 1, chat.leaf, MessageRole::User, {TextPart{text}}});
        ++chat.leaf;
    }
    return chat;
}

} // namespace

class ChatSearchTest : public QObject {
    Q_OBJECT

    std::unique_ptr<QTemporaryDir> home_;
    std::unique_ptr<ChatStore> store_;

private slots:
    void init() {
        failOnAnyWarning();
        store_.reset();
        home_ = std::make_unique<QTemporaryDir>();
        store_ = std::make_unique<ChatStore>(home_->filePath("chats.sqlite"));
    }

    void cleanupTestCase() { store_.reset(); }

    void theMatchIsMarked_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("query");
        QTest::addColumn<QString>("excerpt");
        QTest::newRow("accents") << "Café résumé" << "cafe resume" << "<b>Café</b> <b>résumé</b>";
        QTest::newRow("accents in the query") << "cafe" << "CAFÉ" << "<b>cafe</b>";
        QTest::newRow("punctuation") << "**Café** résumé" << "\"cafe, resume?\"" << "<b>Café</b> <b>résumé</b>";
        QTest::newRow("decomposed") << "Cafe\u0301s" << "café" << "<b>Café</b>s";
        QTest::newRow("sharp s") << "Große Straße" << "STRASSE" << "Große <b>Straße</b>";
        QTest::newRow("strokes") << "Łódź, Tromsø" << "lodz tromso" << "<b>Łódź</b>, <b>Tromsø</b>";
        QTest::newRow("Turkish") << "İSTANBUL ılık" << "istanbul ilik" << "<b>İSTANBUL</b> <b>ılık</b>";
        QTest::newRow("Vietnamese") << "Đường phố" << "duong pho" << "<b>Đường</b> <b>phố</b>";
        QTest::newRow("Greek") << "ΟΔΌΣ" << "οδος" << "<b>ΟΔΌΣ</b>";
        QTest::newRow("Hebrew points") << "שָׁלוֹם" << "שלום" << "<b>שָׁלוֹם</b>";
        QTest::newRow("a ligature") << "the oﬃce" << "office" << "the <b>oﬃce</b>";
        QTest::newRow("an apostrophe") << "It doesn’t" << "doesn't" << "It <b>doesn’t</b>";
        QTest::newRow("inside a word") << "Donaudampfschiff" << "dampf" << "Donau<b>dampf</b>schiff";
        QTest::newRow("two letters") << "She said AI" << "ai" << "She said <b>AI</b>";
        QTest::newRow("one letter") << "Clang, C and C++" << "c++" << "Clang, C and <b>C++</b>";
        QTest::newRow("Japanese") << "明日は東京に行く" << "東京" << "明日は<b>東京</b>に行く";
        QTest::newRow("one character") << "我的猫" << "猫" << "我的<b>猫</b>";
        QTest::newRow("Korean") << "서울에서" << "서울" << "<b>서울</b>에서";
        QTest::newRow("an emoji") << "Merry🎄" << "🎄" << "Merry<b>🎄</b>";
        QTest::newRow("markup") << "<img src=x> & <b>" << "src" << "&lt;img <b>src</b>=x&gt; &amp; &lt;b&gt;";
        QTest::newRow("far in") << QString("word ").repeated(99) + "end" << "end" << "…word word word word <b>end</b>";
        QTest::newRow("a voiced kana") << "ガス" << "カス" << "";
        QTest::newRow("a Hindi vowel") << "किताब" << "कताब" << "";
        QTest::newRow("two letters inside a word") << "said" << "ai" << "";
    }

    void theMatchIsMarked() {
        QFETCH(QString, text);
        QFETCH(QString, query);
        QFETCH(QString, excerpt);
        store_->addCopy(chatSaying({text}));
        QCOMPARE(store_->search(query).value(0).excerpt, excerpt);
    }

    void theWordsMayBeAnywhereInAChat() {
        Conversation chat = chatSaying({"A ferry", "The ferry to the island", "Another ferry"}, "Été à Brest");
        chat.add({4, 1, MessageRole::User, {Attachment{.name = "Marées.pdf", .text = "low water"}}});
        const ChatId id = store_->addCopy(chat);
        store_->addCopy(chatSaying({"An island"}));
        store_->setArchived({id}, true);

        QCOMPARE(idsOf(store_->search("ete marees island ferry")), QList{id});
        QCOMPARE(store_->search("island ferry").value(0).message, 2);
        QCOMPARE(store_->search("marees").value(0).excerpt, "<b>Marées</b>.pdf");
        QCOMPARE(store_->search("ete").value(0).markedTitle, "<b>Été</b> à Brest");
        QVERIFY(store_->search("ferry harbour").isEmpty());
        store_->rename(id, "Hiver");
        QVERIFY(store_->search("ete").isEmpty());
        QCOMPARE(store_->search("hiver").size(), 1);
    }

    /// With words that are rare, that are common, and that are common but seldom together.
    void everyChatIsFoundOnceAndTheLatestFirst() {
        const QStringList rare{"amber", "birch", "cedar", "delta"};
        QRandomGenerator random(1);
        QList<Conversation> chats;
        QList<QStringList> said;
        for (int number = 0; number < 1400; ++number) {
            const QString common = number % 2 == 0 ? "north" : "south";
            QStringList& texts = said.emplace_back(15, common);
            texts << rare[random.bounded(4)] << rare[random.bounded(4)] << (number % 170 == 0 ? "south" : "x");
            chats.emplace_back(chatSaying(texts)).updated = 1 + number;
        }
        const QList<Brought> brought = store_->bring(chats);

        for (const QString query :
             {"north", "south north", "amber", "cedar south delta", "north x", "south north zinc"}) {
            QList<ChatId> expected;
            for (int number = 0; number < chats.size(); ++number)
                if (std::ranges::all_of(query.split(u' '),
                                        [&](const QString& word) { return said[number].contains(word); }))
                    expected.prepend(brought[number].chat);
            QList<ChatId> found;
            for (ChatSearch search = store_->startSearch(query); !search.isDone();)
                found += idsOf(search.next(50));
            QVERIFY2(found == expected, qPrintable(query));
        }
        QCOMPARE(store_->search("south north").size(), 9);
    }
};

QTEST_GUILESS_MAIN(ChatSearchTest)
#include "chat_search_test.moc"
