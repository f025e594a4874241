#include "tests/app/sighted_models.h"
#include "tests/qml/shown_window.h"

#include <QClipboard>
#include <QSignalSpy>

using namespace parlor;
using namespace parlor::app;
using namespace parlor::test;

class PicturesWindowTest : public QObject, public ShownWindow {
    Q_OBJECT

    void openSighted() const { open(QString::fromStdString(sightedModel("smolvlm").string())); }

    void attach(const QString& name) const {
        desktop_->open(QUrl::fromLocalFile(samplePicture(name)));
        awaitFiles();
    }

    QString promptOf(int row) const { return chat().tokensOf(row)->prompt; }
    PictureFile pictureOf(int row) const { return messages().value(row).attachments().value(0).picture; }

private slots:
    void init() { showAfresh(); }
    void cleanup() { close(); }

    void aPastedPictureShowsItsCostAndIsEncodedBeforeSend() {
        openSighted();
        Outlook outlook;
        const QObject scope;
        connect(&desktop_->engine(), &EngineThread::outlookChanged, &scope, [&](Outlook next) { outlook = next; });
        QGuiApplication::clipboard()->setImage(QImage(samplePicture("large.png")));
        press(Qt::Key_V, Qt::ControlModifier);
        awaitFiles();
        VERIFY_MENTIONS(textOf("attachmentSummary"), "200 × 150 · 40 tokens");
        WAIT_UNTIL(item("thumbnail")->property("ready").toBool());
        WAIT_UNTIL(outlook.promptTokens > 40 && outlook.pictureEffort == 0);

        QSignalSpy steps(&desktop_->engine(), &EngineThread::token);
        enter("What is it?");
        WAIT_UNTIL(messages().size() == 2 && !chat().isReplying());
        QCOMPARE(steps.last()[1].value<TokenEvent>().stats.pictureEffort, 0);
        QCOMPARE(promptOf(1).count("<image>"), 40);
    }

    void aClickEnlargesAndOffersTheDetail() {
        openSighted();
        attach("large.png");
        click("thumbnail");
        WAIT_UNTIL(item("enlargedPicture") && item("enlargedPicture")->property("ready").toBool());
        QVERIFY(!item("High"));
        click("Low");
        awaitFiles();
        VERIFY_MENTIONS(textOf("pictureSummary"), "4 tokens");
        show();
        QCOMPARE(chat().attachments().value(0).detail, Detail::Low);
    }

    void aPictureSurvivesEditsRestartsAndExportWithoutItsPlace() {
        openSighted();
        attach("turned.jpg");
        enter("Where?");
        WAIT_UNTIL(messages().size() == 2 && !chat().isReplying());
        const PictureFile picture = pictureOf(0);
        QCOMPARE(picture.size(), QSize(97, 41));
        desktop_->outbox().sendEdit(0, "Where is it?");
        WAIT_UNTIL(messages().value(0).text() == "Where is it?" && !chat().isReplying());
        VERIFY_MENTIONS(promptOf(1), "<global-img>");

        const QString exported = home_->filePath("chat.json");
        const ChatId id = chat().id();
        exportAndWait(desktop_->chats(), id, ChatExporter::Json, exported);
        WAIT_UNTIL(QFile::exists(exported));
        QCOMPARE(contentsOf(exported).count("data:image/jpeg"), 1);
        desktop_.reset();
        QVERIFY(!contentsOf(dataFolder() + "/chats.sqlite").contains("Secret"));
        show();
        chat().open(id);
        QVERIFY(pictureOf(0) == picture);
        desktop_->chats().remove(0);
        importAndWait(desktop_->chats(), exported);
        WAIT_UNTIL(chat().id() != id);
        QVERIFY(pictureOf(0) == picture);
        click("previousBranch");
        QCOMPARE(messages().value(0).text(), "Where?");
        QVERIFY(pictureOf(0) == picture);
    }

    void aModelThatCannotSeeSaysSoBeforeSend() {
        open(wordsModel());
        attach("wide.png");
        VERIFY_MENTIONS(textOf("blindness"), "cannot see pictures");
        enter("What is it?");
        QVERIFY(messages().isEmpty());
        QCOMPARE(chat().unsentText(), "What is it?");

        desktop_->library().adopt(QString::fromStdString(sightedModel("smolvlm").string()));
        WAIT_UNTIL(item("openModelThatSees")->property("label") == "Open smolvlm");
        click("openModelThatSees");
        WAIT_UNTIL(desktop_->models().sees() && !item("blindness"));
        desktop_->outbox().send();
        WAIT_UNTIL(messages().size() == 2 && !chat().isReplying());

        open(wordsModel());
        send("And now?");
        awaitReply();
        VERIFY_MENTIONS(promptOf(3), "[A picture that you cannot see: wide.png]");
        VERIFY_MENTIONS(messages().last().details.notices, "cannot see");
    }
};

QTEST_MAIN(PicturesWindowTest)
#include "pictures_window_test.moc"
