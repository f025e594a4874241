#include "app/desktop/icon_provider.h"
#include "app/history/chat_files.h"
#include "tests/history/history_fixture.h"
#include "tests/qml/off_screen.h"
#include "tests/support/full_disk.h"

#include <QProcess>
#include <QQmlComponent>
#include <QQmlExtensionPlugin>
#include <QQuickItem>
#include <QSignalSpy>

Q_IMPORT_QML_PLUGIN(ParlorPlugin)

using namespace parlor;
using namespace parlor::app;
using namespace parlor::test;

namespace {

constexpr int manyChats = 400;
constexpr int messagesInEach = 10;

QByteArray manyChatsOfChatGpt() {
    QJsonArray chats;
    for (int chat = 0; chat < manyChats; ++chat)
        chats << chatGptChat(QString::number(chat), QStringList(messagesInEach, QString(300, u'a')));
    return QJsonDocument(chats).toJson();
}

/// Compares what the store gives, field by field, so that the archive's own format has no say.
void compareHomes(HistoryHome& actual, HistoryHome& expected) {
    QCOMPARE(actual.describeAll(), expected.describeAll());
    const QMap<QString, Conversation> chats = actual.chats();
    for (const Conversation& original : expected.chats()) {
        const Conversation chat = chats.value(original.uid);
        QCOMPARE(chat.values, original.values);
        QCOMPARE(chat.templateTime, original.templateTime);
        QVERIFY(chat.unsent.parts == original.unsent.parts);
        for (auto copy = chat.messages().begin(); const auto& [id, message] : original.messages()) {
            QVERIFY2(copy->second.parts == message.parts, qPrintable(message.text()));
            QCOMPARE(copy->second.state, message.state);
            QCOMPARE(copy->second.details.toJson(), message.details.toJson());
            QCOMPARE(copy->second.edit, message.edit);
            ++copy;
        }
    }
    QList<Project> projects = actual.store.projects().all();
    QCOMPARE(projects.size(), expected.store.projects().all().size());
    for (qsizetype place = 0; place < projects.size(); ++place)
        projects[place].id = expected.store.projects().all()[place].id;
    QVERIFY(projects == expected.store.projects().all());
    QVERIFY(actual.store.loadNew().unsent.parts == expected.store.loadNew().unsent.parts);
}

} // namespace

class TransfersTest : public QObject, public OffScreen {
    Q_OBJECT

private slots:
    void init() {
        failOnAnyWarning();
        QLocale::setDefault(QLocale("en_US"));
        home_ = std::make_unique<HistoryHome>();
    }

    void cleanup() { home_.reset(); }

    void anArchiveGivesAnEmptyHomeTheSameChats() {
        fillHome();
        const QString archive = exportAll("чаты #1.zip");
        QCOMPARE(transfers().report(), "Saved 12 chats and 4 projects as " + archive + '.');
        if (!isWindows())
            QCOMPARE(QFile::permissions(archive) & ~(QFile::ReadUser | QFile::WriteUser),
                     QFile::ReadOwner | QFile::WriteOwner);

        HistoryHome empty;
        empty.import(archive);
        QCOMPARE(empty.transfers.report(), "чаты #1.zip: 12 new chats, 4 new projects.\n\n"
                                           "Projects' sources that are not on this computer: 1\n/nowhere/notes");
        compareHomes(empty, *home_);
        empty.import(archive);
        compareHomes(empty, *home_);
        home_->import(archive);
        VERIFY_MENTIONS(transfers().report(), ": 12 chats that were here already.");
    }

    void anotherProgramCanUnpackAnArchive() {
        SKIP_ON_WINDOWS("there is no Python");
        fillHome();
        const QString folder = home_->folder.filePath("unpacked");
        QCOMPARE(QProcess::execute("python3", {"-m", "zipfile", "-e", exportAll("a.zip"), folder}), 0);
        const QJsonDocument manifest = QJsonDocument::fromJson(contentsOf(folder + "/parlor-archive.json"));
        QCOMPARE(manifest["version"], 1);
        QCOMPARE(manifest["chats"], 12);

        QVERIFY(QFile::remove(folder + "/chats/000002.json"));
        saved(folder + "/chats/000003.json", R"({"title": "Spoilt", "messages": [{"role": "cook"}]})");
        HistoryHome empty;
        empty.import(folder);
        QCOMPARE(empty.store.allChats().size(), 10);
        VERIFY_MENTIONS(empty.transfers.report(), "Chats that could not be read: 2\n"
                                                  "• chats/000002.json: There is no such file.\n"
                                                  "• Spoilt: Message 1 has the role \"cook\"");
    }

    void aChatThatIsDeletedDuringAnExportIsLeftOut() {
        home_->import(historySample("claude"));
        transfers().exportAll(home_->folder.filePath("a.zip"));
        // It has its list once its file exists, and waits for this thread before each chat.
        const QDir folder(home_->folder.path());
        while (folder.entryList({".parlor-*"}, QDir::Files | QDir::Hidden).isEmpty() && transfers().isBusy())
            QCoreApplication::sendPostedEvents();
        home_->store.setDeleted({home_->chats().value("claude/k-old").id}, true);
        home_->await();
        HistoryHome empty;
        empty.import(home_->folder.filePath("a.zip"));
        QCOMPARE(empty.transfers.report(), "a.zip: 1 new chat, 1 new project.");
    }

    void aFullDiskOrAStopLeavesTheOlderArchive() {
        SKIP_ON_WINDOWS("no disk can be filled");
        home_->import(historySample("claude"));
        const QTemporaryDir disk;
        const QString archive = saved(disk.filePath("a.zip"), "Older");
        const auto verifyUntouched = [&] {
            QCOMPARE(contentsOf(archive), "Older");
            QCOMPARE(QDir(disk.path()).entryList(QDir::Files | QDir::Hidden), QStringList{"a.zip"});
        };
        transfers().exportAll(archive);
        transfers().stop();
        home_->await();
        QCOMPARE(transfers().report(), "You stopped the export, and a.zip was not written.");
        verifyUntouched();

        int allowed = 0;
        for (; contentsOf(archive) == "Older" && allowed < 100; ++allowed) {
            verifyUntouched();
            const FullDisk full(disk.path(), allowed);
            transfers().exportAll(archive);
            home_->await();
            if (full.hasRefused())
                VERIFY_MENTIONS(transfers().problem(), "No space left on device");
        }
        QVERIFY(allowed > 4);
        HistoryHome empty;
        empty.import(archive);
        QCOMPARE(empty.store.allChats().size(), 2);
    }

    void aFullDiskEndsAnImportWithWholeChats() {
        SKIP_ON_WINDOWS("no disk can be filled");
        const QString path = home_->put("many.json", manyChatsOfChatGpt());
        {
            const FullDisk full(home_->folder.path(), 300);
            home_->import(path);
        }
        VERIFY_MENTIONS(transfers().problem(), "Only a part of many.json could be imported. Parlor's database failed");
        verifyPartThenRest(path);
    }

    void aStoppedImportKeepsWholeChatsAndCanBeCompleted() {
        const QString path = home_->put("many.json", manyChatsOfChatGpt());
        transfers().importFrom(path);
        transfers().importFrom(historySample("claude"));
        while (home_->store.allChats().isEmpty())
            QCoreApplication::sendPostedEvents();
        QVERIFY(transfers().progress() > 0 && transfers().progress() < 1);
        VERIFY_MENTIONS(transfers().status(), "chats so far");
        transfers().stop();
        home_->await();
        VERIFY_MENTIONS(transfers().report(), "You stopped the import.");
        verifyPartThenRest(path);
    }

    void quittingDuringAnImportLeavesWholeChats() {
        const QString path = home_->put("many.json", manyChatsOfChatGpt());
        {
            Transfers quitting(home_->store);
            quitting.importFrom(path);
            while (home_->store.allChats().isEmpty())
                QCoreApplication::sendPostedEvents();
        }
        verifyPartThenRest(path);
    }

    void onlyALoneChatGoesIntoTheProjectInView() {
        const ProjectId project = home_->store.projects().add("In view");
        const QSignalSpy lone(&transfers(), &Transfers::broughtOne);
        const QSignalSpy listed(&home_->store, &ChatStore::listChanged);
        transfers().importFrom(historySample("chatgpt"), project);
        transfers().importFrom(home_->folder.filePath("absent.json"), project);
        transfers().importFrom(historySample("jan/threads/7c1e"), project);
        transfers().importFrom(historySample("jan/threads/jan_1709280000"), project);
        home_->await();
        QStringList projects;
        for (const Conversation& chat : home_->chats())
            projects << home_->store.projects().find(chat.project).name;
        QCOMPARE(projects, QStringList({"", "", "House", "In view"}));
        QCOMPARE(lone.size(), 2);
        QCOMPARE(lone.last().first().toLongLong(), home_->chats().value("jan/jan_1709280000").id);
        QVERIFY(!listed.isEmpty());
        QCOMPARE(transfers().problem(), "absent.json could not be imported. There is no such file.");
        VERIFY_MENTIONS(transfers().report(), "chatgpt: 2 new chats.");
        VERIFY_MENTIONS(transfers().report(), "7c1e: 1 new chat, 1 new project.");
    }

    void aFileWithoutAUidIsKnownByWhatItSays() {
        const QByteArray json = R"([{"role": "user", "content": "Où?"}])";
        const QSignalSpy lone(&transfers(), &Transfers::broughtOne);
        home_->import(home_->put("a.json", json));
        QCOMPARE(transfers().report(), "");
        home_->import(home_->put("b.json", "\xEF\xBB\xBF" + QJsonDocument::fromJson(json).toJson()));
        QCOMPARE(transfers().report(), "b.json: 1 chat that was here already.");
        QCOMPARE(lone.value(1), lone.value(0));
        home_->import(home_->put("a.json", QByteArray(json).replace('?', '!')));
        QCOMPARE(home_->store.allChats().size(), 2);
    }

    void aLoneExportHasItsDatesButNothingUnsent() {
        home_->import(historySample("lmstudio"));
        Conversation chat = home_->chats().value("lmstudio/1709280000250");
        chat.archived = true;
        chat.at(chat.leaf).edit = "Half an edit";
        const QByteArray json = toJson(chat);
        QVERIFY(!json.contains("And blue") && !json.contains("Half an edit"));
        QCOMPARE(QJsonDocument::fromJson(json)["version"], 2);
        QCOMPARE(QJsonDocument::fromJson(toJson(home_->chats().value("lmstudio/1709283600000")))["version"], 1);

        HistoryHome other;
        other.import(other.put("a.json", json));
        QCOMPARE(other.describe(chat.uid),
                 QStringList{"Colours | 08:00:00.250 to 08:00:30 | pinned | archived | Be exact."} + outlineOf(chat));
    }

    void theCardShowsProgressAndThenAReportThatScrolls() {
        QQmlEngine engine;
        engine.addImportPath("qrc:/qt/qml");
        engine.addImageProvider("icon", new IconProvider);
        QQmlComponent component(&engine);
        component.setData("import Parlor\nTransferCard { width: 600 }", {});
        QQuickWindow window;
        const std::unique_ptr<QObject> made(
            component.createWithInitialProperties({{"transfers", QVariant::fromValue(&transfers())}}));
        auto* card = qobject_cast<QQuickItem*>(made.get());
        QVERIFY2(card, qPrintable(component.errorString()));
        card->setParentItem(window.contentItem());
        window_ = &window;
        window.resize(600, 300);
        window.show();
        const auto part = [&](const char* name) { return card->findChild<QQuickItem*>(name); };
        const auto click = [&](const char* name) {
            window.grabWindow();
            QVERIFY2(part(name)->isVisible(), name);
            QTest::mouseClick(&window, Qt::LeftButton, {}, part(name)->mapToScene({10, 10}).toPoint());
        };
        QVERIFY(!card->isVisible());

        // Enough of them to outlast the card's delay on any computer.
        const QString many = home_->put("many.json", manyChatsOfChatGpt());
        for (int each = 0; each < 1000; ++each)
            transfers().importFrom(many);
        WAIT_UNTIL(part("stopTransfer")->isVisible());
        VERIFY_MENTIONS(part("transferStatus")->property("text").toString(), "Importing many.json");
        click("stopTransfer");
        home_->await();
        QVERIFY(transfers().report().count("many.json") < 1000);
        QVERIFY(!part("stopTransfer")->isVisible());

        QJsonArray chats;
        for (int chat = 0; chat < 60; ++chat)
            chats << QJsonObject{{"title", QString("<b>Bad %1").arg(chat)}, {"mapping", 0}, {"current_node", 0}};
        home_->import(home_->put("bad.json", QJsonDocument(chats).toJson()));
        draw();
        VERIFY_MENTIONS(part("transferReport")->property("text").toString(), "• <b>Bad 59: ");
        QCOMPARE(transfers().problem(), "bad.json could not be imported.");
        QVERIFY(card->height() > 100 && card->height() < 220);
        QQuickItem* page = part("transferPage");
        page->forceActiveFocus();
        QTest::keyClick(&window, Qt::Key_End);
        WAIT_UNTIL(page->property("contentY").toReal() > 600);
        click("dismissTransfer");
        QVERIFY(!card->isVisible());
    }

private:
    Transfers& transfers() const { return home_->transfers; }

    QString exportAll(const QString& name) const {
        transfers().exportAll(home_->folder.filePath(name));
        home_->await();
        return home_->folder.filePath(name);
    }

    /// With the four apps' samples, the first release's chats, and one that has what those lack.
    void fillHome() const {
        for (const char* app : {"chatgpt", "claude", "lmstudio", "jan"})
            home_->import(historySample(app));
        for (const int number : {1, 2, 3})
            home_->import(QString(PARLOR_RELEASES "/0.1.0/chat-%1.json").arg(number));

        ChatStore& store = home_->store;
        Project project = store.projects().find(store.projects().add("Thesis"));
        project.instructions = "Cite.\nAlways.";
        project.model = "/models/a.gguf";
        project.sources = {historySample("claude"), "/nowhere/notes"};
        store.projects().save(project);

        // These bytes are not what Qt would write for the same pixels.
        const Attachment picture =
            Attachment::from("red.png", PictureFile(contentsOf(historySample("chatgpt/file-Red1-red.png"))));
        const Attachment paper{.name = "a.pdf", .text = "One\fTwo", .pageCount = 2, .pages = "2", .tokens = 3};
        Conversation chat;
        chat.title = "Own";
        chat.project = project.id;
        QVERIFY(store.append(chat, 0,
                             {{.role = MessageRole::User, .parts = partsOf({picture, paper}, {}, "See")},
                              {.parts = partsOf({}, "Hm", "Red"), .state = ReplyState::Limit}}));
        QVERIFY(store.append(chat, 0, {{.role = MessageRole::User, .parts = partsOf({picture}, {}, "Look")}}));
        chat.at(chat.leaf).edit = "Look again";
        store.saveEdit(chat.id, chat.at(chat.leaf));
        for (const ChatId id : {chat.id, ChatId{0}}) {
            store.saveUnsentText(id, "Not yet sent");
            store.saveUnsentFiles(id, {.role = MessageRole::User, .parts = partsOf({paper, picture}, {}, {})});
        }
    }

    void verifyPartThenRest(const QString& path) const {
        const QMap<QString, Conversation> chats = home_->chats();
        QVERIFY2(!chats.isEmpty() && chats.size() < manyChats, qPrintable(QString::number(chats.size())));
        for (const Conversation& chat : chats)
            QCOMPARE(chat.branch(chat.leaf).size(), messagesInEach);
        home_->import(path);
        QCOMPARE(transfers().report(), QString("many.json: %1 new chats, %2 chats that were here already.")
                                           .arg(manyChats - chats.size())
                                           .arg(chats.size()));
    }

    std::unique_ptr<HistoryHome> home_;
};

QTEST_MAIN(TransfersTest)
#include "transfers_test.moc"
