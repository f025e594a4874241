#include "tests/app/sighted_models.h"
#include "tests/qml/shown_window.h"

#include <QStandardPaths>

using namespace parlor;
using namespace parlor::app;
using namespace parlor::test;

class ProjectsWindowTest : public QObject, public ShownWindow {
    Q_OBJECT

    OpenProject& project() const { return *desktop_->projects().current(); }
    QString promptOf(int row) const { return chat().tokensOf(row)->prompt; }
    QString indexFile() const {
        return QStandardPaths::writableLocation(QStandardPaths::CacheLocation) + "/search/project-1.sqlite";
    }

    QString notes() const {
        const QString folder = home_->filePath("Notes");
        QDir().mkpath(folder + "/old");
        writeFile((folder + "/harbour.txt").toStdString(), "Ships unload timber.");
        writeFile((folder + "/old/tower.md").toStdString(), "The lighthouse is red.");
        writeFile((folder + "/broken.pdf").toStdString(), "%PDF-1.4");
        return folder;
    }

    void ask(const QString& question) const {
        const qsizetype before = messages().size();
        enter(question);
        WAIT_UNTIL(messages().size() == before + 2 && !chat().isReplying());
    }

private slots:
    void init() { showAfresh(); }
    void cleanup() { close(); }

    void aProjectIsMadeAndItsAnswerCitesASource() {
        open(wordsModel());
        click("newProject");
        type("Coast");
        click("Instructions");
        type("Be brief.");
        click("addSource");
        type(notes());
        click("fileAction");
        WAIT_UNTIL(textOf("sourcesStatus") == "2 files · 1 not read");
        VERIFY_MENTIONS(textOf("sourceProblem"), "Notes/broken.pdf: The PDF is damaged");
        QVERIFY(item("embedderOfferButton", 1));
        click("projectDone");
        WAIT_UNTIL(!item("projectName"));

        values().setSystemPrompt("Be kind.");
        ask("Which lighthouse?");
        VERIFY_MENTIONS(promptOf(1), "Be brief.\n\nBe kind.");
        VERIFY_MENTIONS(promptOf(1), "The lighthouse is red.");
        QVERIFY(!promptOf(1).contains("timber"));
        click("citation");
        VERIFY_MENTIONS(textOf("extractedText"), "Notes/old/tower.md\">\n[Lines 1]\nThe lighthouse is red.");

        show();
        QCOMPARE(project().name(), "Coast");
        click("noProject");
        QCOMPARE(desktop_->chats().rowCount(), 0);
        click("projectRow");
        QCOMPARE(project().name(), "Coast");
        QCOMPARE(project().instructions(), "Be brief.");
        QCOMPARE(textOf("chatTitle"), "Which lighthouse?");
        WAIT_UNTIL(textOf("projectStatus") == "2 files · 1 not read");
    }

    void itsNewChatsUseItsModel() {
        open(tinyModelFile());
        QVERIFY(desktop_->projects().add());
        project().setModel(wordsModel());
        values().replyLimit()->set(4);
        VERIFY_MENTIONS(textOf("awaitedModel"), "loads when you send");
        ask("Hello");
        QCOMPARE(chat().model(), wordsModel());
        QCOMPARE(desktop_->models().path(), wordsModel());
    }

    void aChatMovesInAndOutlivesItsProject() {
        open(wordsModel());
        ask("Hello");
        const ChatId id = chat().id();
        QVERIFY(desktop_->projects().add());
        project().setInstructions("Zyxwvut");
        project().addSource(notes());
        WAIT_UNTIL(QFile::exists(indexFile()));
        QCOMPARE(desktop_->chats().rowCount(), 0);
        chat().open(id);
        click("chatMenu");
        click("moveToProject");
        WAIT_UNTIL(project().id() != 0 && !item("moveToProject"));
        QCOMPARE(desktop_->chats().chatAt(0), id);

        click("editProject");
        click("deleteProject");
        click("confirmDeleteProject");
        WAIT_UNTIL(!QFile::exists(indexFile()));
        QCOMPARE(desktop_->projects().rowCount(), 0);
        QCOMPARE(desktop_->chats().chatAt(0), id);
        QVERIFY(QFile::exists(home_->filePath("Notes/harbour.txt")));
        desktop_.reset();
        QVERIFY(!contentsOf(dataFolder() + "/chats.sqlite").contains("Zyxwvut"));
    }

    void aChosenModelOutlastsAnEditOfTheProject() {
        QVERIFY(desktop_->projects().add());
        project().setModel(wordsModel());
        open(tinyModelFile());
        project().setInstructions("Be brief.");
        QCOMPARE(chat().awaitedModel(), "");
    }

    void anIndexGoesWithItsChat() {
        open(wordsModel());
        chat().setAttachments({{"times.txt", "The ferry leaves at noon."}});
        chat().setUnsentText("Which ferry?");
        chat().send(Attachment::Use::Passages);
        awaitReply();
        QVERIFY(item("embedderOfferButton"));
        const QString index = indexFile().replace("project-", "chat-");
        const QString orphan = indexFile().replace("project-1", "chat-2");
        desktop_.reset();
        QVERIFY(QFile::copy(index, orphan));
        show();
        WAIT_UNTIL(!QFile::exists(orphan));
        QVERIFY(QFile::exists(index));
        desktop_->chats().remove(0);
        WAIT_UNTIL(!QFile::exists(index));
    }

    void aSmallFolderIsAttachedFileByFile() {
        desktop_->open(QUrl::fromLocalFile(notes()));
        awaitFiles();
        QCOMPARE(chat().attachments().size(), 2);
        QCOMPARE(chat().attachments().value(1).name, "Notes/old/tower.md");
        VERIFY_MENTIONS(chat().problem(), "Notes/broken.pdf was not attached");

        open(wordsModel());
        desktop_->open(QUrl::fromLocalFile(samplePicture("wide.png")));
        awaitFiles();
        QCOMPARE(chat().attachments().size(), 3);
        click("removePictures");
        QCOMPARE(chat().attachments().size(), 2);

        for (int file = 0; file < 48; ++file)
            writeFile(home_->filePath(QString("Notes/%1.txt").arg(file)).toStdString(), "More");
        desktop_->open(QUrl::fromLocalFile(notes()));
        VERIFY_MENTIONS(chat().problem(), "more than 50 files. Add it to a project");
    }
};

QTEST_MAIN(ProjectsWindowTest)
#include "projects_window_test.moc"
