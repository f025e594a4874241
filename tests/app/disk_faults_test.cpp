#include "app/controllers/api_controller.h"
#include "app/history/chat_files.h"
#include "tests/app/chat_fixture.h"
#include "tests/support/full_disk.h"

#include <QDir>

#include <QStorageInfo>
#include <unistd.h>

using namespace parlor;
using namespace parlor::app;
using namespace parlor::test;

namespace {

/// Root may write anywhere, so it acts as someone else meanwhile.
class ReadOnlyFolder {
public:
    explicit ReadOnlyFolder(QString folder) : folder_(std::move(folder)) {
        setModes(QFile::ReadOwner | QFile::ReadGroup | QFile::ReadOther,
                 QFile::ExeOwner | QFile::ExeGroup | QFile::ExeOther);
        isRoot_ = geteuid() == 0 && seteuid(nobody) == 0;
    }

    ~ReadOnlyFolder() {
        if (isRoot_ && seteuid(0) != 0)
            std::abort();
        setModes(QFile::ReadOwner | QFile::WriteOwner, QFile::ExeOwner);
    }

private:
    static constexpr uid_t nobody = 65534;

    void setModes(QFile::Permissions files, QFile::Permissions entering) const {
        QFile::setPermissions(folder_, files | entering);
        for (const QFileInfo& file : QDir(folder_).entryInfoList(QDir::Files))
            QFile::setPermissions(file.filePath(), files);
    }

    QString folder_;
    bool isRoot_ = false;
};

} // namespace

class DiskFaultsTest : public QObject, ChatFixture {
    Q_OBJECT

    Chat& chat() const { return app_->chat; }
    ChatList& chats() const { return app_->chats; }
    bool isTold() const { return !(chat().problem() + chats().savingProblem()).isEmpty(); }

    static QStringList textsOf(const QList<ChatMessage>& branch) {
        QStringList texts;
        for (const ChatMessage& message : branch)
            texts << message.text();
        return texts;
    }

    /// The chats' file as a crash would leave it, in a folder of its own.
    void copyChatsTo(const QTemporaryDir& folder) const {
        for (const QString name : {"chats.sqlite", "chats.sqlite-wal"})
            saved(folder.filePath(name), contentsOf(home_->filePath(name)));
    }

    QStringList afterACrash(ChatId id) const {
        const QTemporaryDir folder;
        copyChatsTo(folder);
        QStringList texts;
        const Conversation stored = ChatStore(folder.filePath("chats.sqlite")).load(id).value_or(Conversation());
        for (const auto& [message, kept] : stored.messages())
            texts << kept.text();
        return texts;
    }

    QStringList exported(ChatId id) const {
        const QTemporaryDir otherDisk;
        exportAndWait(chats(), id, ChatExporter::Json, otherDisk.filePath("chat.json"));
        const Conversation read = parseChat(contentsOf(otherDisk.filePath("chat.json")));
        return textsOf(read.branch(read.leaf));
    }

    /// Leaves a chat of two messages in view.
    void chatOnce() {
        open(tinyModelFile());
        send("Hello");
        settle();
    }

    /// Fills the disk at the first call, then at the second, and so on until the action needs no more. It reports on
    /// its own whether the disk refused anything.
    static void atEachPoint(const std::function<bool(int allowed)>& attempt) {
        int allowed = 0;
        while (attempt(allowed) && !QTest::currentTestFailed())
            ++allowed;
        QVERIFY2(allowed > 1, "The action wrote nothing");
    }

    const QTemporaryDir disk_;

private slots:
    /// The home and SQLite's temporary files are then on one disk, as they usually are.
    void initTestCase() {
        std::filesystem::permissions(disk_.path().toStdString(),
                                     std::filesystem::perms::all); // For ReadOnlyFolder's other user.
        for (const char* variable : {"TMPDIR", "SQLITE_TMPDIR"})
            qputenv(variable, disk_.path().toUtf8());
    }

    void init() { startAfresh(); }
    void cleanupTestCase() { app_.reset(); }

    void aMessageIsSyncedBeforeItsReplyStarts() {
        chatOnce();
        const FullDisk watcher(home_->path(), INT_MAX);
        std::optional<bool> wasSynced;
        connect(
            chat().messages(), &MessageList::rowsInserted, &app_->chat,
            [&] { wasSynced = !watcher.hasUnsynced("-wal"); }, Qt::SingleShotConnection);
        send("Keep me");
        QCOMPARE(wasSynced, true);
    }

    void sendingReplyingAndEditing_data() {
        QTest::addColumn<int>("editedRow");
        QTest::newRow("a new message") << -1;
        QTest::newRow("an edit of a message") << 0;
        QTest::newRow("an edit of a reply") << 1;
    }

    void sendingReplyingAndEditing() {
        QFETCH(int, editedRow);
        open(tinyModelFile());
        values().replyLimit()->set(2);
        bool refused = false;
        const auto attempt = [&](int allowed) {
            chat().startNew();
            send("Hello");
            settle();
            const ChatId id = chat().id();
            const QStringList before = textsOf(messages());
            QStringList shown;
            {
                const FullDisk disk(home_->path(), allowed);
                if (editedRow < 0) {
                    send("Keep me");
                } else {
                    chat().keepEdit(editedRow, "Keep me");
                    chat().edit(editedRow, "Keep me");
                }
                settle();
                refused = disk.hasRefused();
                shown = textsOf(messages());
                // Else it was only the log's checkpoint that failed.
                QVERIFY(isTold() || app_->store.database().isSaved());
                QVERIFY(shown.contains("Keep me") || chat().unsentText() == "Keep me" ||
                        messages().value(editedRow).edit == "Keep me");
                QCOMPARE(afterACrash(id).mid(0, 2), before);
                QVERIFY(!shown.contains("Keep me") || afterACrash(id).contains("Keep me"));
                QVERIFY(isTold() || afterACrash(id).contains(shown.last()));
                chat().startNew();
                QCOMPARE(exported(id), shown);
            }
            QVERIFY(chats().mayQuit());
            QCOMPARE(chats().savingProblem(), "");
            QVERIFY(afterACrash(id).contains(shown.last()));
            chat().open(id);
            QCOMPARE(textsOf(messages()), shown);
            QVERIFY(shown.contains("Keep me") || chat().unsentText() == "Keep me" ||
                    messages().value(editedRow).edit == "Keep me");
        };
        atEachPoint([&](int allowed) {
            attempt(allowed);
            return refused;
        });
    }

    void aReplyIsSavedOnceThereIsRoom() {
        open(tinyModelFile());
        values().replyLimit()->set(40);
        send("Hello");
        {
            const FullDisk disk(home_->path());
            settle();
            VERIFY_MENTIONS(chats().savingProblem(), "disk is full");
            QCOMPARE(afterACrash(chat().id()), (QStringList{"Hello", ""}));
            QVERIFY(!chats().mayQuit());
            VERIFY_MENTIONS(chats().problem(), "would be lost");
        }
        WAIT_UNTIL(chats().savingProblem().isEmpty());
        QCOMPARE(chats().problem(), "");
        QCOMPARE(messages()[1].details.tokens, 40);
        QCOMPARE(afterACrash(chat().id()), textsOf(messages()));
    }

    void largeChangesAreHeldToo() {
        chatOnce();
        const ChatId id = chat().id();
        chat().setUnsentText(QString(200'000, u'a'));
        const FullDisk disk(disk_.path());
        for (const QChar letter : {u'b', u'c'})
            chat().setUnsentText(QString(200'000, letter));
        chat().startNew();
        chat().open(id);
        QVERIFY(chat().unsentText() == QString(200'000, u'c'));
    }

    void quittingWouldUndoADeletion() {
        chatOnce();
        const FullDisk disk(disk_.path());
        chats().remove(0);
        QVERIFY(!chats().mayQuit());
        QVERIFY(chats().mayQuit());
    }

    void deleting() {
        chatOnce();
        const ChatId kept = chat().id();
        const QStringList said = textsOf(messages());
        app_->models.unload();
        bool refused = false;
        const auto attempt = [&](int allowed) {
            Conversation doomed;
            QVERIFY(app_->store.append(doomed, 0, {{.role = MessageRole::User, .parts = {TextPart{"Doomed"}}}}));
            {
                const FullDisk disk(home_->path(), allowed);
                chats().remove(0);
                QCOMPARE(chats().rowCount(), 1);
                const bool wasTold = isTold();
                app_.reset();
                refused = disk.hasRefused();
                QVERIFY(wasTold || afterACrash(doomed.id).isEmpty());
            }
            start();
            QCOMPARE(afterACrash(kept), said);
            QCOMPARE(chats().problem(), "");
            if (chats().rowCount() == 2)
                chats().remove(0);
        };
        // Writing the file anew takes a call for each page, and they are all alike.
        atEachPoint([&](int allowed) {
            attempt(allowed < 16 ? allowed : (allowed - 14) * 13);
            return refused;
        });
    }

    void exporting() {
        chatOnce();
        const QTemporaryDir folder;
        const QString file = saved(folder.filePath("chat.md"), "An earlier export");
        bool refused = false;
        const auto attempt = [&](int allowed) {
            const FullDisk disk(folder.path(), allowed);
            exportAndWait(chats(), chat().id(), ChatExporter::Markdown, file);
            refused = disk.hasRefused();
            QCOMPARE(chats().problem().contains(file + " could not be written: No space left"), refused);
            QCOMPARE(chats().notice().isEmpty(), refused);
            QVERIFY((refused && contentsOf(file) == "An earlier export") ||
                    contentsOf(file) == toMarkdown(*chat().find(chat().id())));
            QCOMPARE(QDir(folder.path()).entryList(QDir::Files | QDir::Hidden), QStringList{"chat.md"});
        };
        atEachPoint([&](int allowed) {
            attempt(allowed);
            return refused;
        });
        QCOMPARE(QFileInfo(file).permissions() & 0x77, 0);
    }

    void anExportFollowsALink() {
        chatOnce();
        const QString target = saved(home_->filePath("notes/chat.md"), "An earlier export");
        QVERIFY(QFile::link("notes/chat.md", home_->filePath("link.md")));
        exportAndWait(chats(), chat().id(), ChatExporter::Markdown, home_->filePath("link.md"));
        VERIFY_MENTIONS(contentsOf(target), "Hello");
        QVERIFY(QFileInfo(home_->filePath("link.md")).isSymLink());
    }

    void changingSettings() {
        Settings& settings = app_->settings;
        ApiController api(app_->engine, home_->filePath("api.ini"));
        settings.setAppearance(Settings::Dark);
        settings.file()->saveNow();
        api.setKey("kept");
        bool refused = false;
        const auto attempt = [&](int allowed) {
            const QString size = QString::number(101 + allowed);
            {
                const FullDisk disk(home_->path(), allowed);
                settings.textSize()->enter(size);
                settings.file()->saveNow();
                QCOMPARE(settings.file()->problem().contains("No space left"), disk.hasRefused());
                api.setOrigins(size);
                refused = disk.hasRefused();
                QCOMPARE(api.problem().contains("No space left"), refused);
                VERIFY_MENTIONS(contentsOf(home_->filePath("settings.ini")), "appearance=Dark");
                VERIFY_MENTIONS(contentsOf(home_->filePath("api.ini")), "key=kept");
            }
            // The first time it is left to try again by itself.
            if (allowed > 0)
                settings.file()->saveNow();
            WAIT_UNTIL(settings.file()->problem().isEmpty());
            VERIFY_MENTIONS(contentsOf(home_->filePath("settings.ini")), "textSize=" + size);
        };
        atEachPoint([&](int allowed) {
            attempt(allowed);
            return refused;
        });
    }

    void anUpgradeOnAFullDiskEndsOnceThereIsRoom() {
        app_.reset();
        const QString file =
            saved(home_->filePath("settings.ini"), "[General]\nversion=1\n[chat]\ndraft=From before\n");
        {
            const FullDisk disk(home_->path());
            start();
            QCOMPARE(chat().unsentText(), "From before");
            VERIFY_MENTIONS(contentsOf(file), "From before");
        }
        QVERIFY(chats().mayQuit());
        QVERIFY(!contentsOf(file).contains("From before"));
        start();
        QCOMPARE(chat().unsentText(), "From before");
    }

    void aReleasedDatabaseIsUpgradedWhereverTheDiskFills() {
        bool refused = false;
        const auto attempt = [&](int allowed) {
            app_.reset();
            saved(home_->filePath("chats.sqlite"), contentsOf(PARLOR_RELEASES "/0.1.0/chats.sqlite"));
            const Conversation expected = parseChat(contentsOf(PARLOR_RELEASES "/0.1.0/chat-2.json"));
            const auto verifyWhole = [&] {
                chat().open(2);
                const QList<ChatMessage> branch = expected.branch(expected.leaf);
                QVERIFY(std::ranges::equal(messages(), branch, {}, &ChatMessage::parts, &ChatMessage::parts));
                QCOMPARE(app_->store.search("madrid").value(0).message, 8);
            };
            {
                const FullDisk disk(home_->path(), allowed);
                app_ = std::make_unique<App>(disk_.filePath("settings.ini"), home_->filePath("chats.sqlite"));
                refused = disk.hasRefused();
                verifyWhole();
                chat().setAttachments({{"meanwhile.txt", "Meanwhile"}});
            }
            QVERIFY(chats().mayQuit());
            start();
            verifyWhole();
            QCOMPARE(chat().attachments().value(0).text, "Meanwhile");
        };
        // Most of its hundreds of writes are alike, so only the last ones are tried one by one.
        constexpr int stride = 13;
        int last = 0;
        atEachPoint([&](int allowed) {
            attempt(last = allowed * stride);
            return refused;
        });
        for (int allowed = last - stride + 1; allowed < last; ++allowed)
            attempt(allowed);
    }

    void anUpgradeWaitsForRoomWithoutFillingTheDisk() {
        app_.reset();
        const QByteArray released = contentsOf(PARLOR_RELEASES "/0.1.0/chats.sqlite");
        const QString file = saved(home_->filePath("chats.sqlite"), released);
        // The added end is a hole, which takes no room and which SQLite does not read.
        QVERIFY(QFile::resize(file, QStorageInfo(home_->path()).bytesAvailable() / 4096 * 4096));
        ChatStore store(file);
        VERIFY_MENTIONS(store.database().savingProblem(), "up to date needs");
        QVERIFY(store.load(2));
        QVERIFY(!store.wouldLoseText() && !store.database().isSaved());
        QCOMPARE(QFileInfo(file + "-wal").size(), 0);

        QVERIFY(QFile::resize(file, released.size()));
        QTRY_VERIFY(store.database().isSaved());
        QCOMPARE(store.search("madrid").value(0).message, 8);
    }

    void startingWithNoRoomOrNoRight_data() {
        QTest::addColumn<bool>("isReadOnly");
        QTest::addColumn<bool>("hasCrashed");
        QTest::newRow("full") << false << false;
        QTest::newRow("full, after a crash") << false << true;
        QTest::newRow("read-only") << true << false;
        QTest::newRow("read-only, after a crash") << true << true;
    }

    void startingWithNoRoomOrNoRight() {
        QFETCH(bool, isReadOnly);
        QFETCH(bool, hasCrashed);
        chatOnce();
        const QStringList said = textsOf(messages());
        auto crashed = std::make_unique<QTemporaryDir>(QDir::tempPath() + "/模型 #1? 100% XXXXXX");
        copyChatsTo(*crashed);
        app_.reset();
        if (hasCrashed)
            home_ = std::move(crashed);
        {
            std::optional<FullDisk> disk;
            std::optional<ReadOnlyFolder> folder;
            if (isReadOnly)
                folder.emplace(home_->path());
            else
                disk.emplace(home_->path());
            start();
            VERIFY_MENTIONS(chats().savingProblem(), "cannot be saved");
            chats().setQuery("hello");
            QCOMPARE(chats().problem() + chat().problem(), "");
            QCOMPARE(chats().rowCount(), 1);
            chats().open(0);
            QCOMPARE(textsOf(messages()), said);
            QCOMPARE(exported(chat().id()), said);
            chat().setUnsentText("Meanwhile");
            QCOMPARE(chat().edit(1, "Edited"), isReadOnly);
        }
        QVERIFY(chat().edit(1, "Once there is room"));
        QCOMPARE(chats().savingProblem(), "");
        QCOMPARE(afterACrash(chat().id()).contains("Edited"), isReadOnly);
        start();
        chats().open(0);
        QCOMPARE(chat().unsentText(), "Meanwhile");
        QCOMPARE(textsOf(messages()), (QStringList{"Hello", "Once there is room"}));
    }
};

QTEST_GUILESS_MAIN(DiskFaultsTest)
#include "disk_faults_test.moc"
