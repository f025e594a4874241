#include "app/chat/part_list.h"
#include "app/store/chat_store.h"
#include "tests/app/fixtures.h"

#include <QAbstractItemModelTester>
#include <QSignalSpy>
#include <QTemporaryDir>

using namespace parlor::app;
using namespace parlor::test;

/// A message's parts as they grow, in their list model, and in the store.
class PartsTest : public QObject {
    Q_OBJECT

    const Attachment map_{.name = "map.txt", .text = "The pier is north."};
    const Attachment fares_{.name = "fares.txt", .text = "Nine crowns."};
    std::unique_ptr<QTemporaryDir> home_;

    QString chatsFile() const { return home_->filePath("chats.sqlite"); }

    static QStringList kindsIn(const PartList& list) {
        QStringList kinds;
        for (int row = 0; row < list.rowCount(); ++row)
            kinds << list.index(row).data(PartList::Kind).toString();
        return kinds;
    }

    void verifyTheIndexMatchesTheTexts() const {
        SqlConnection file(chatsFile());
        file.run("INSERT INTO search (search, rank) VALUES ('integrity-check', 1)");
        QCOMPARE(file.error().text(), "");
    }

private slots:
    void init() {
        failOnAnyWarning();
        home_ = std::make_unique<QTemporaryDir>();
    }

    void wordsJoinTheirKindUntilAnotherKindComes() {
        Parts parts{map_};
        extend(parts, {TextPart{"Go "}, ThinkingPart{"Which "}});
        extend(parts, {ThinkingPart{"way?"}, TextPart{"north."}, fares_, TextPart{"Pay "}, TextPart{"nine."}});
        QVERIFY(parts ==
                (Parts{map_, ThinkingPart{"Which way?"}, TextPart{"Go north."}, fares_, TextPart{"Pay nine."}}));
    }

    void aGrowingReplyChangesOnlyItsLastRow() {
        PartList list;
        const QAbstractItemModelTester tester(&list);
        list.show({map_, fares_, ThinkingPart{"Hm."}});
        const QSignalSpy changes(&list, &PartList::dataChanged);
        const QSignalSpy removals(&list, &PartList::rowsRemoved);
        for (const char* text : {"Go", "Go north", "Go north"})
            list.show({map_, fares_, ThinkingPart{"Hm."}, TextPart{text}});
        QCOMPARE(kindsIn(list), (QStringList{"document", "thinking", "text"}));
        QCOMPARE(list.index(0).data(PartList::Content).toList().size(), 2);
        QCOMPARE(list.index(2).data(PartList::Content), "Go north");
        QCOMPARE(changes.size(), 1);
        QCOMPARE(changes[0][0].toModelIndex().row(), 2);
        QCOMPARE(removals.size(), 0);

        list.show({map_, TextPart{"Go"}});
        QCOMPARE(kindsIn(list), (QStringList{"document", "text"}));
        QCOMPARE(list.index(0).data(PartList::Content).toList().size(), 1);
    }

    void theStoreKeepsPartsInAnyOrderAndSearchesTheirWords() {
        ChatStore store(chatsFile());
        Conversation chat;
        QVERIFY(store.append(chat, 0, {{.parts = {TextPart{"Replaced"}}}}));
        ChatMessage& reply = chat.at(chat.leaf);
        const Parts longest{TextPart{"Ferry"}, map_, ThinkingPart{"Pondering"}, fares_, TextPart{"Harbour"}};
        for (const Parts& parts : {longest, longest.sliced(1), longest.first(2), Parts()}) {
            reply.parts = parts;
            store.save(chat.id, reply);
            QVERIFY(ChatStore(chatsFile()).load(chat.id).value_or(Conversation()).at(reply.id).parts == parts);
            QVERIFY(store.database().isSaved());
            for (const QString word : {"Replaced", "Ferry", "Harbour", "Pondering", "pier", "Po"})
                QCOMPARE(store.search(word).size(), (reply.text() + reply.thinking()).contains(word) ? 1 : 0);
            verifyTheIndexMatchesTheTexts();
        }
    }

    void aReplyIsFoundOnceItEndsOrIsInterrupted() {
        {
            ChatStore store(chatsFile());
            Conversation chat;
            QVERIFY(store.append(chat, 0, {{.state = ReplyState::Waiting}}));
            ChatMessage& reply = chat.at(chat.leaf);
            for (const ReplyState state : {ReplyState::Streaming, ReplyState::Limit, ReplyState::Streaming}) {
                reply.state = state;
                extend(reply.parts, {TextPart{"Ferry "}});
                store.save(chat.id, reply);
                QCOMPARE(store.search("ferry").size(), state == ReplyState::Limit ? 1 : 0);
            }
        }
        QCOMPARE(ChatStore(chatsFile()).search("ferry").value(0).excerpt, "<b>Ferry</b> <b>Ferry</b> <b>Ferry</b>");
        verifyTheIndexMatchesTheTexts();
    }
};

QTEST_GUILESS_MAIN(PartsTest)
#include "parts_test.moc"
