#include "app/composer/outbox.h"
#include "app/files/file_browser.h"
#include "app/files/file_kind.h"
#include "engine/formats/checkpoint.h"
#include "engine/text/tokenizer.h"
#include "tests/app/chat_fixture.h"

#include <QJsonDocument>
#include <QRandomGenerator>
#include <QSignalSpy>

using namespace parlor;
using namespace parlor::app;
using namespace parlor::test;

/// Attachments through a chat's life, and the parts of the database that came with them.
class AttachmentsTest : public QObject, ChatFixture {
    Q_OBJECT

    std::unique_ptr<Outbox> outbox_;
    const QString samples_ = QString::fromStdString(referenceData("attachments").string());
    const QJsonObject note_ = QJsonDocument::fromJson(contentsOf(samples_ + "/note.json")).object();

    Chat& chat() const { return app_->chat; }
    QString noteFile() const { return saved(home_->filePath("note.txt"), note_["text"].toString().toUtf8()); }

    void restart() {
        outbox_.reset();
        start();
        outbox_ = std::make_unique<Outbox>(app_->chat, app_->models, app_->settings);
    }

    void rest() {
        settle();
        WAIT_UNTIL(!outbox_->files()->isReading() && !outbox_->files()->isCounting() && !outbox_->isWaiting());
        settle();
    }

    void attach(const QString& path) {
        outbox_->files()->attachFile(path);
        rest();
    }

    void ask(const QString& text) {
        chat().setUnsentText(text);
        outbox_->send();
        rest();
    }

private slots:
    void init() {
        startAfresh();
        restart();
    }

    void cleanup() { outbox_.reset(); }

    void tokensAreEstimatedUntilAModelIsLoaded() {
        attach(noteFile());
        VERIFY_MENTIONS(chat().attachments().value(0).summary(), "estimate");
        open(tinyModelFile());
        rest();
        QCOMPARE(chat().attachments().value(0).summary(), QString("%1 tokens").arg(note_["tokens"].toInt()));
    }

    void theModelReadsTheAttachmentAndThenTheMessage() {
        open(tinyModelFile());
        const QSignalSpy steps(&app_->engine, &EngineThread::token);
        const auto promptTokens = [&] { return steps.last()[1].value<TokenEvent>().stats.promptTokens; };
        ask(note_["prompt"].toString() + "\n\nWhen?");
        const int typedTokens = promptTokens();
        const QString typedReply = messages().last().text();

        chat().startNew();
        outbox_->files()->attachFile(noteFile());
        ask("When?");
        QCOMPARE(messages().first().text(), "When?");
        QCOMPARE(promptTokens(), typedTokens);
        QCOMPARE(messages().last().text(), typedReply);
    }

    void anAttachmentNeverHoldsAControlToken() {
        const Tokenizer tokenizer(openCheckpoint(tinyModelFile().toStdString()));
        QString spellings;
        for (Token token = 0; token < static_cast<Token>(tokenizer.size()); ++token)
            if (tokenizer.isControl(token))
                spellings += QString::fromUtf8(tokenizer.spelling(token));
        Engine engine{ModelFile(tinyModelFile().toStdString())};
        const auto controlsIn = [&](const QString& text) {
            Session session(engine);
            const Message message{"user", text.toStdString()};
            session.startChat({&message, 1}, {});
            return std::ranges::count_if(session.progress().prompt,
                                         [&](Token each) { return tokenizer.isControl(each); });
        };
        QVERIFY(controlsIn("Hello") > 0);
        QCOMPARE(controlsIn(promptText({{spellings, spellings}}, "Hello")), controlsIn("Hello"));
    }

    void eachUnsentMessageKeepsItsFilesThroughARestart() {
        open(tinyModelFile());
        attach(noteFile());
        ask({});
        const ChatId first = chat().id();
        QCOMPARE(app_->store.list().first().title, "note.txt");
        attach(samples_ + "/partly_scanned.pdf");
        QCOMPARE(outbox_->files()->choosePages(0, "4 3"), "");
        chat().startNew();
        QVERIFY(chat().attachments().isEmpty());
        attach(samples_ + "/report.odt");

        restart();
        QCOMPARE(chat().attachments().size(), 1);
        QCOMPARE(chat().attachments().first().name, "report.odt");
        chat().open(first);
        QCOMPARE(chat().attachments().size(), 1);
        QCOMPARE(chat().attachments().first().pages, "3-4");
        QCOMPARE(messages().first().attachments().value(0).text, note_["text"].toString());
    }

    void attachmentsOutlastEditsAndExports() {
        open(tinyModelFile());
        attach(samples_ + "/partly_scanned.pdf");
        VERIFY_MENTIONS(outbox_->files()->choosePages(0, "5"), "1 to 4");
        VERIFY_MENTIONS(outbox_->files()->choosePages(0, "2"), "no text");
        outbox_->files()->choosePages(0, "3");
        ask("How much?");
        const Attachments sent = messages().first().attachments();
        QVERIFY(sent.value(0).tokens > 0);
        chat().regenerate(1);
        QVERIFY(chat().edit(0, "And for two?"));
        rest();

        const QString markdown = home_->filePath("chat.md");
        exportAndWait(app_->chats, chat().id(), ChatExporter::Markdown, markdown);
        VERIFY_MENTIONS(contentsOf(markdown), "[Page 3]\nThe fare is 5 €.");
        const QString json = home_->filePath("chat.json");
        exportAndWait(app_->chats, chat().id(), ChatExporter::Json, json);
        QVERIFY2(!contentsOf(json).contains("Dogs"), "A page that was left out is not kept");
        restart();
        app_->chats.remove(0);
        importAndWait(app_->chats, json);
        QCOMPARE(messages().value(0).text(), "And for two?");
        QCOMPARE(messages().value(0).attachments(), sent);
        chat().stepBranch(0, -1);
        QCOMPARE(messages().value(0).attachments(), sent);

        exportAndWait(app_->chats, chat().id(), ChatExporter::Json, home_->filePath("absent/chat.json"));
        VERIFY_MENTIONS(app_->chats.problem(), "could not be written");
    }

    void aMessageLargerThanTheContextWaits() {
        app_->settings.context()->set(32);
        open(tinyModelFile());
        outbox_->files()->attachFile(noteFile());
        ask({});
        QVERIFY(messages().isEmpty());
        VERIFY_MENTIONS(outbox_->warning(),
                        QString("has %1 tokens, and the context holds 32").arg(note_["tokens"].toInt()));
        outbox_->sendAnyway();
        QCOMPARE(messages().size(), 2);
        QCOMPARE(outbox_->warning(), "");
        rest();

        // The chat's model is loaded first, to count with.
        const ChatId id = chat().id();
        restart();
        chat().open(id);
        ask(note_["prompt"].toString());
        VERIFY_MENTIONS(outbox_->warning(), QString("has %1 tokens").arg(note_["tokens"].toInt()));
        ask("Hi");
        QCOMPARE(messages().size(), 4);
    }

    void aMessageThatWaitsForItsModelCanBeCalledOff_data() {
        QTest::addColumn<QString>("event");
        for (const char* event : {"nothing", "a key", "another chat", "a missing model", "quitting"})
            QTest::newRow(event) << event;
    }

    void aMessageThatWaitsForItsModelCanBeCalledOff() {
        QFETCH(QString, event);
        const QString model = saved(home_->filePath("model.gguf"), contentsOf(tinyModelFile()));
        open(model);
        ask("Hello");
        const ChatId id = chat().id();
        restart();
        chat().open(id);
        attach(noteFile());
        if (event == "a missing model")
            QVERIFY(QFile::remove(model));
        outbox_->send();
        QVERIFY(outbox_->isWaiting() && app_->models.isLoading());

        if (event == "a key")
            chat().setUnsentText("W");
        else if (event == "another chat")
            chat().startNew();
        else if (event == "quitting")
            restart();
        rest();
        QCOMPARE(app_->models.problem().contains("model.gguf"), event == "a missing model");
        chat().open(id);
        QCOMPARE(messages().size(), event == "nothing" ? 4 : 2);
        QCOMPARE(chat().attachments().size(), event == "nothing" ? 0 : 1);
        if (event == "nothing")
            QCOMPARE(messages()[2].attachments().value(0).tokens, note_["tokens"].toInt());
    }

    void sendingAgainDoesNotStartAWaitingMessageOver() {
        open(tinyModelFile());
        outbox_->files()->attachFile(noteFile());
        outbox_->send();
        QVERIFY(outbox_->isWaiting());
        const QSignalSpy changes(&*outbox_, &Outbox::changed);
        outbox_->send();
        QCOMPARE(changes.size(), 0);
        rest();
        QCOMPARE(messages().size(), 2);
    }

    void aRefusedFileHoldsItsMessageBack() {
        open(tinyModelFile());
        outbox_->files()->attachFile(samples_ + "/missing.pdf");
        outbox_->files()->attachFile(noteFile());
        outbox_->files()->attachFile(home_->filePath("note.txt"));
        QVERIFY(QDir(home_->path()).mkdir("empty"));
        outbox_->files()->attachFile(home_->filePath("empty"));
        ask("What do they say?");
        QVERIFY(messages().isEmpty());
        QCOMPARE(chat().attachments().size(), 1);
        VERIFY_MENTIONS(chat().problem(), "missing.pdf was not attached");
        VERIFY_MENTIONS(chat().problem(), "empty was not attached. It holds no files.");
    }

    void aFileGoesToTheChatThatItWasGivenTo() {
        open(tinyModelFile());
        ask("Hello");
        const ChatId first = chat().id();
        outbox_->files()->attachFile(noteFile());
        chat().startNew();
        outbox_->files()->attachFile(samples_ + "/report.odt");
        outbox_->files()->cancelReading(0);
        outbox_->files()->remove(0); // On a busy machine it may have been read already.
        attach(samples_ + "/report.docx");
        QCOMPARE(chat().attachments().size(), 1);
        QCOMPARE(chat().attachments().first().name, "report.docx");
        chat().open(first);
        rest();
        QCOMPARE(chat().attachments().value(0).name, "note.txt");
    }

    void modelsAndChatsAreNotDocuments() {
        const auto isDocument = [](const QString& path) {
            return kindOfFile(QUrl::fromLocalFile(path)) == FileKind::Document;
        };
        QVERIFY(isDocument(noteFile()));
        QVERIFY(isDocument(saved(home_->filePath("config.json"), "{}")));
        QVERIFY(isDocument(saved(home_->filePath("users.json"), R"([{"role": "cook"}])")));
        QVERIFY(!isDocument(saved(home_->filePath("chat.json"), R"([{"role": "user", "content": "Hi"}])")));
        QVERIFY(!isDocument(saved(home_->filePath("sha256-12ab"), contentsOf(tinyModelFile()))));
        QVERIFY(!isDocument(tinyModelFolder()));
        QVERIFY(!isDocument(tinyModelFolder() + "/config.json"));
    }

    void theBrowserEntersAnyFolder() {
        SKIP_ON_WINDOWS("no name has a colon");
        FileBrowser browser;
        const QAbstractItemModelTester tester(&browser);
        const QString file = saved(home_->filePath("#1 100%/:é.txt"), "Tea");
        browser.browse("~/absent");
        QCOMPARE(browser.folder(), home_->path());
        browser.browse("#1 100%");
        QCOMPARE(browser.resolve(browser.nameAt(0)), file);
    }
};

QTEST_GUILESS_MAIN(AttachmentsTest)
#include "attachments_test.moc"
