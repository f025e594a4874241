#include "app/composer/forecast.h"
#include "tests/app/chat_fixture.h"

#include <QDir>

#include <random>

using namespace parlor;
using namespace parlor::app;
using namespace parlor::test;

namespace {

/// Only what is to be erased has Georgian letters, so any of them in a file is a trace, even inside a trigram.
QString secret(std::mt19937& random, int letters) {
    QString text;
    while (text.size() < letters)
        text += QChar(static_cast<char16_t>(0x10D0 + random() % 30));
    return text;
}

bool hasSecret(const QByteArray& bytes) {
    static const QRegularExpression twoLetters(R"((\xE1\x83[\x90-\xAD]){2})");
    return twoLetters.match(QString::fromLatin1(bytes)).hasMatch();
}

QString numbers(std::mt19937& random, int count) {
    QString text;
    for (int index = 0; index < count; ++index)
        text += QString::number(random() % 1000) + u' ';
    return text;
}

} // namespace

class ErasureTest : public QObject, ChatFixture {
    Q_OBJECT

    std::mt19937 random_{1};

    QStringList filesWithTraces() const {
        QStringList names;
        for (const QFileInfo& file : QDir(home_->path()).entryInfoList(QDir::Files | QDir::Hidden))
            if (hasSecret(contentsOf(file.filePath())))
                names << file.fileName();
        return names;
    }

    QFileInfoList cacheFiles(const QString& pattern) const {
        return QDir(home_->filePath("cache/chats")).entryInfoList({pattern}, QDir::Files);
    }

    /// Leaves a chat of one turn in view, with a cache on the disk.
    void chatWithCaches(const QString& text) {
        // The tuned attention rounds a batch as a whole.
        app_->settings.setBlasOnly(true);
        app_->settings.context()->set(2048);
        app_->settings.speed()->setReadAhead(SpeedSettings::Always);
        app_->engine.setFolder(home_->filePath("cache"));
        open(tinyModelFile());
        send(text);
        settle();
    }

private slots:
    void init() { startAfresh(); }
    void cleanupTestCase() { app_.reset(); }

    void aDeletedChatLeavesNoTrace_data() {
        QTest::addColumn<int>("count");
        QTest::addColumn<bool>("crashes");
        QTest::newRow("the only one") << 1 << false;
        QTest::newRow("among many") << 150 << false;
        QTest::newRow("after a crash") << 20 << true;
    }

    void aDeletedChatLeavesNoTrace() {
        QFETCH(int, count);
        QFETCH(bool, crashes);
        ChatStore& store = app_->store;
        QList<ChatId> doomed;
        for (int index = 0; index < count; ++index) {
            const bool isDoomed = index % 3 == 0;
            const auto text = [&] {
                const auto length = static_cast<int>(4 + random_() % 300);
                return isDoomed ? secret(random_, length) : "kept " + numbers(random_, length);
            };
            Conversation chat;
            chat.title = text();
            chat.values = {{systemPromptName, text()}};
            const ChatMessage question{.role = MessageRole::User, .parts = partsOf({{text(), text()}}, {}, text())};
            QVERIFY(store.append(chat, 0, {question, {.parts = partsOf({}, text(), text())}}));
            extend(chat.at(chat.leaf).parts, {TextPart{text()}});
            chat.at(chat.leaf).edit = text();
            store.save(chat.id, chat.at(chat.leaf));
            store.saveEdit(chat.id, chat.at(chat.leaf));
            store.saveUnsentText(chat.id, text());
            if (isDoomed)
                doomed << chat.id;
        }
        store.setDeleted(doomed, true);
        QVERIFY(!filesWithTraces().isEmpty());

        const QByteArray file = contentsOf(home_->filePath("chats.sqlite"));
        const QByteArray log = contentsOf(home_->filePath("chats.sqlite-wal"));
        app_.reset();
        if (crashes) {
            saved(home_->filePath("chats.sqlite"), file);
            saved(home_->filePath("chats.sqlite-wal"), log);
            start();
        }
        QCOMPARE(filesWithTraces(), QStringList());
        start();
        QCOMPARE(app_->chats.rowCount(), count - doomed.size());
        QCOMPARE(app_->store.search("kept").isEmpty(), count == 1);
    }

    void whatAnEarlierReleaseDeletedIsErased() {
        app_.reset();
        saved(home_->filePath("chats.sqlite"), contentsOf(PARLOR_RELEASES "/0.1.0/chats.sqlite"));
        {
            SqlConnection old(home_->filePath("chats.sqlite"));
            old.run("PRAGMA secure_delete = ON");
            old.run("INSERT INTO messages (chat, created, role, state, content) VALUES (1, 0, 'user', 'written', ?)",
                    {secret(random_, 100)});
            old.run("DELETE FROM messages WHERE created = 0");
            QVERIFY(!old.hasFailed());
        }
        QVERIFY(!filesWithTraces().isEmpty());
        start();
        QCOMPARE(filesWithTraces(), QStringList());
        QCOMPARE(app_->chats.rowCount(), 3);
    }

    void whatIsTakenBackLeavesNoTraceWhileParlorRuns() {
        Chat& chat = app_->chat;
        open(tinyModelFile());
        for (const bool hasBegun : {false, true}) {
            if (hasBegun) {
                send("Hello");
                settle();
                chat.keepEdit(0, secret(random_, 50));
            }
            for (int letters = 100; letters < 3000; letters += 100)
                chat.setUnsentText(secret(random_, letters));
            chat.setAttachments(
                {{.name = secret(random_, 8), .text = secret(random_, 9000)}, {.name = "a", .text = "b"}});
            QVERIFY(!filesWithTraces().isEmpty());
            chat.setUnsentText({});
            chat.setAttachments(chat.attachments().mid(1));
            chat.dropEdit(0);
            WAIT_UNTIL(filesWithTraces().isEmpty());
        }
    }

    /// SQLite leaves a copy of a row where it moves it from, as it does when the rows beside it grow.
    void aFileThatIsTakenBackAmongGrowingRowsLeavesNoTrace() {
        Chat& chat = app_->chat;
        open(tinyModelFile());
        send("Hello");
        settle();
        ChatMessage reply = chat.messages()->messages().last();
        for (int letters = 100; letters < 2000; letters += 100) {
            app_->store.saveUnsentFiles(0, {.parts = {Attachment{.name = "a", .text = QString(letters, u'a')}}});
            chat.setAttachments({{.name = "b", .text = secret(random_, letters / 2)}});
            for (int length = 100; length < 4000; length += 300) {
                reply.setText(QString(length, u'c'));
                app_->store.save(chat.id(), reply);
            }
        }
        QVERIFY(!filesWithTraces().isEmpty());
        chat.setAttachments({});
        WAIT_UNTIL(filesWithTraces().isEmpty());
    }

    void aMessageThatWasReadAheadLeavesTheCache_data() {
        QTest::addColumn<bool>("restarts");
        QTest::newRow("at once") << false;
        QTest::newRow("after a restart") << true;
    }

    /// Whatever an unsent message of some length said, the file must end up the same.
    void aMessageThatWasReadAheadLeavesTheCache() {
        QFETCH(bool, restarts);
        QSet<QByteArray> withUnsent;
        QSet<QByteArray> afterwards;
        for (const QString word : {"1 ", "2 "}) {
            startAfresh();
            chatWithCaches("Hello");
            {
                const Forecast forecast(app_->chat, app_->engine, app_->models, app_->settings);
                int unread = INT_MAX;
                connect(&app_->engine, &EngineThread::outlookChanged, &forecast,
                        [&](Outlook outlook) { unread = outlook.unreadTokens; });
                app_->chat.setUnsentText(word.repeated(300));
                WAIT_UNTIL(unread < 40 && cacheFiles("*.unsent").size() == 1);
            }
            if (restarts) {
                start();
                app_->engine.setFolder(home_->filePath("cache"));
                app_->chats.open(0);
                open(tinyModelFile());
                WAIT_UNTIL(app_->chat.gauges()->usedTokens() > 300);
            }
            withUnsent << contentsOf(cacheFiles("*.cache").value(0).filePath());
            app_->chat.setUnsentText({});
            app_.reset();
            afterwards << contentsOf(cacheFiles("*.cache").value(0).filePath());
        }
        QCOMPARE(withUnsent.size(), 2);
        QCOMPARE(afterwards.size(), 1);
        QVERIFY2(!afterwards.contains(QByteArray()), "The chat itself would have to be read again");
    }
};

QTEST_GUILESS_MAIN(ErasureTest)
#include "erasure_test.moc"
