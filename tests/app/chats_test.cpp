#include "tests/app/chat_fixture.h"

#include <QDir>
#include <QJsonDocument>
#include <QProcess>
#include <QSignalSpy>
#include <QStringEncoder>

using namespace parlor;
using namespace parlor::app;
using namespace parlor::test;

class ChatsTest : public QObject, ChatFixture {
    Q_OBJECT

    Chat& chat() const { return app_->chat; }
    ChatList& chats() const { return app_->chats; }
    QString chatsFile() const { return home_->filePath("chats.sqlite"); }

    void ask(const QString& text) {
        send(text);
        settle();
    }

    void import(const QByteArray& json) const {
        importAndWait(chats(), saved(home_->filePath("чат #1 100%.json"), json));
    }

    void importSaying(const QString& text) const {
        import(QJsonDocument(QJsonObject{{"role", "user"}, {"content", text}}).toJson().prepend('[').append(']'));
    }

    QStringList listed(ChatList::Role role = ChatList::Title) const {
        QStringList texts;
        for (int row = 0; row < chats().rowCount(); ++row)
            texts << chats().index(row).data(role).toString();
        return texts;
    }

    QStringList found(const QString& query) const {
        chats().setQuery(query);
        return listed();
    }

    QStringList texts() const {
        QStringList all;
        for (const ChatMessage& message : messages())
            all << message.text();
        return all;
    }

    void runSql(const QString& statement) const { QVERIFY(ChatDatabase(chatsFile()).run(statement).isActive()); }

private slots:
    void init() { startAfresh(); }
    void cleanupTestCase() { app_.reset(); }

    void aChatKeepsItsModelValuesAndUnsentText() {
        open(tinyModelFile());
        values().setSystemPrompt("Be a pirate.");
        values().topK()->set(7);
        ask("Plan a picnic\nfor Sunday");
        const QStringList said = texts();
        const QString stats = statsOf(messages()[1]);
        VERIFY_MENTIONS(stats, app_->models.name() + " · 8 tokens · ");
        chat().setUnsentText("Unsent");
        chat().startNew();
        values().setSystemPrompt("Be brief.");
        values().topK()->reset();
        chat().setUnsentText("Not begun");

        start();
        QCOMPARE(chat().unsentText(), "Not begun");
        QCOMPARE(listed(), QStringList{"Plan a picnic"});
        chats().open(0);
        QCOMPARE(texts(), said);
        QCOMPARE(statsOf(messages()[1]), stats);
        QCOMPARE(chat().unsentText(), "Unsent");
        QCOMPARE(values().systemPrompt(), "Be a pirate.");
        QCOMPARE(values().topK()->integer(), 7);
        QVERIFY(!app_->models.isLoading() && !app_->models.isLoaded());

        chat().send();
        settle();
        QCOMPARE(app_->models.path(), tinyModelFile());
        QCOMPARE(messages().last().state, ReplyState::Limit);
        chat().startNew();
        QCOMPARE(values().systemPrompt(), "Be brief.");
        QVERIFY(!values().topK()->isChosen());
    }

    void modelsAndPresetsKeepTheirValues() {
        Settings& settings = app_->settings;
        open(tinyModelFile());
        values().topK()->set(7);
        values().setSystemPrompt("Be brief.");
        settings.savePreset("Short / sweet", &values());
        open(tinyModelFolder());
        values().topK()->set(9);
        open(tinyModelFile());
        QCOMPARE(values().topK()->integer(), 7);

        values().topK()->reset();
        values().topP()->set(0.5);
        values().setSystemPrompt({});
        settings.applyPreset(settings.presets().value(0), &values());
        QCOMPARE(values().topK()->integer(), 7);
        QVERIFY(!values().topP()->isChosen());
        QCOMPARE(values().systemPrompt(), "Be brief.");
        settings.removePreset("Short / sweet");
        QVERIFY(settings.presets().isEmpty());
    }

    void aChatShowsTheSamplingThatItsModelRecommends() {
        std::filesystem::copy(tinyModelFolder().toStdString(), home_->filePath("model").toStdString());
        saved(home_->filePath("model/generation_config.json"), R"({"do_sample": true, "top_k": 17})");
        open(home_->filePath("model"));
        QCOMPARE(values().topK()->integer(), 17);
    }

    void aModelsValuesAndContextAreItsOwn_data() {
        QTest::addColumn<bool>("sendsWhileLoading");
        QTest::newRow("once it has loaded") << false;
        QTest::newRow("while it loads") << true;
    }

    void aModelsValuesAndContextAreItsOwn() {
        QFETCH(bool, sendsWhileLoading);
        Settings& settings = app_->settings;
        open(tinyModelFile());
        const int usualContext = app_->models.capacity();
        values().temperature()->set(1.9);
        values().setSystemPrompt("Be a pirate.");
        settings.context()->set(usualContext / 2.0);
        settle();

        app_->models.open(tinyModelFolder());
        QCOMPARE(values().systemPrompt(), "");
        values().replyLimit()->set(3);
        if (!sendsWhileLoading)
            settle();
        ask("Hello");
        QVERIFY(!values().temperature()->isChosen());
        QCOMPARE(values().systemPrompt(), "");
        QVERIFY(!chat().tokensOf(1)->prompt.contains("pirate"));
        QCOMPARE(messages()[1].details.limit, 3);
        QCOMPARE(app_->models.capacity(), usualContext);

        chat().startNew();
        open(tinyModelFile());
        QCOMPARE(values().temperature()->value(), 1.9);
        QCOMPARE(values().systemPrompt(), "Be a pirate.");
        QCOMPARE(values().replyLimit()->integer(), 8);
        QCOMPARE(app_->models.capacity(), usualContext / 2);
    }

    void aCrashKeepsWhatWasShown() {
        open(tinyModelFile());
        ask("Hello");
        QStringList shown;
        const QObject scope;
        connect(chat().messages(), &MessageList::dataChanged, &scope, [&] {
            if (!shown.isEmpty() || messages().last().text().isEmpty())
                return;
            shown = texts();
            for (const QString suffix : {"", "-wal"})
                saved(home_->filePath("crashed.sqlite" + suffix), contentsOf(chatsFile() + suffix));
        });
        send("And then?");
        send("Waiting");
        chat().stop();
        settle();

        start("crashed.sqlite");
        chats().open(0);
        QCOMPARE(shown.size(), 6);
        QCOMPARE(texts(), shown);
        QCOMPARE(messages().last().state, ReplyState::Interrupted);
        chat().continueReply();
        settle();
        QVERIFY(messages().last().text().startsWith(shown.last()) && messages().last().text() != shown.last());
    }

    void renamePinDeleteAndUndo() {
        for (const char* text : {"first", "second", "third"})
            importSaying(text);
        chats().setPinned(2, true);
        chats().rename(1, " Renamed\n");
        QCOMPARE(listed(), (QStringList{"first", "Renamed", "second"}));
        QCOMPARE(listed(ChatList::Heading).first(), "Pinned");
        QCOMPARE(chats().openRow(), 1);

        chats().remove(2);
        chats().remove(1);
        QVERIFY(messages().isEmpty());
        QCOMPARE(found("third"), QStringList());
        chats().tidying()->undo();
        QCOMPARE(found("third"), QStringList{"Renamed"});
        QCOMPARE(texts(), QStringList{"third"});
        app_.reset();
        QVERIFY2(!contentsOf(chatsFile()).contains("second"), "A deleted chat stays in the file");
        start();
        QCOMPARE(listed(), (QStringList{"first", "Renamed"}));
    }

    void aTitleIsOneShortLine() {
        QCOMPARE(titleFrom("\n  Plan  a picnic\nfor Sunday"), "Plan a picnic");
        QCOMPARE(titleFrom(QString("abcdefg ").repeated(20)), QString("abcdefg ").repeated(7).trimmed() + "…");
        QCOMPARE(titleFrom("a" + QString("😀").repeated(50)), "a" + QString("😀").repeated(29) + "…");
    }

    void aTitleCostsNoReplyAndHasNoThinking() {
        open(tinyModelFile());
        app_->settings.chatTemplate()->setSource("{{ messages[-1].content }}{{ '<think>' if add_generation_prompt }}");
        QSet<RequestId> requests;
        connect(&app_->engine, &EngineThread::token, &app_->chat, [&](RequestId id) { requests << id; });
        send("Plan a picnic");
        send("For two");
        settle();
        QVERIFY(!messages()[1].thinking().isEmpty());
        QCOMPARE(app_->store.list().first().title, "Plan a picnic");
        QCOMPARE(requests.size(), 2);
    }

    void templatesAndFilesKeepThePointInFrench() {
        SKIP_ON_WINDOWS("no locale can be made");
        QCOMPARE(QProcess::execute("localedef", {"-i", "fr_FR", "-f", "UTF-8", home_->filePath("fr_FR.UTF-8")}), 0);
        open(tinyModelFolder());
        app_->settings.chatTemplate()->setSource("{{ 0.35 }} {{ '0.5' | float + 1 }} {{ [0.25] | tojson }}");
        send("Hi");
        settle();
        const QList<RatedToken> inEnglish = app_->chat.tokensOf(1)->tokens;

        app_.reset();
        qputenv("LOCPATH", home_->path().toUtf8());
        const auto restore = qScopeGuard([] { std::setlocale(LC_NUMERIC, "C"); });
        QVERIFY(std::setlocale(LC_NUMERIC, "fr_FR.UTF-8"));
        QLocale::setDefault(QLocale("fr_FR"));
        start();
        open(tinyModelFolder());
        send("Hi");
        settle();
        QCOMPARE(app_->chat.tokensOf(1)->prompt, "0.35 1.5 [0.25]");
        QCOMPARE(app_->chat.tokensOf(1)->tokens.first().chosen.token, inEnglish.first().chosen.token);
        QVERIFY(values().temperature()->enter("0,35"));
        exportAndWait(chats(), app_->chat.id(), ChatExporter::Json, home_->filePath("chat.json"));
        VERIFY_MENTIONS(contentsOf(home_->filePath("chat.json")), R"("temperature": 0.35)");
    }

    void searchTakesPlainText() {
        const QStringList all{"明日は東京に行きます", R"(try "a" OR ( here)", "a or b, 100% École"};
        for (const QString& text : all) {
            importSaying(text);
            chats().rename(0, QString::number(all.indexOf(text)));
        }
        QCOMPARE(found("東京"), QStringList{"0"});
        QCOMPARE(found("東京に"), QStringList{"0"});
        QCOMPARE(found(R"("a" OR ()"), QStringList{"1"});
        QCOMPARE(found("%"), QStringList{"2"});
        QCOMPARE(found("_"), QStringList());
        QCOMPARE(found("éCOLE 100"), QStringList{"2"});
        QCOMPARE(found("école here"), QStringList());
        QCOMPARE(found("'; DROP TABLE chats NEAR(*"), QStringList());
        QCOMPARE(found("2"), QStringList{"2"});
        QCOMPARE(chat().problem(), "");
    }

    void nothingIsOverwritten() {
        open(tinyModelFile());
        ask("Hello");
        ask("A zebra question");
        const QStringList original = texts();
        QVERIFY(chat().edit(0, "Goodbye"));
        settle();
        QCOMPARE(messages().size(), 2);
        const QStringList edited = texts();

        open(tinyModelFolder());
        values().replyLimit()->set(3);
        chat().regenerate(1);
        settle();
        QCOMPARE(messages()[1].details.tokens, 3);
        QCOMPARE(messages()[1].details.model, app_->models.name());
        QCOMPARE(chat().messages()->index(1).data(MessageList::Branches), 2);
        chat().stepBranch(1, -1);
        QCOMPARE(texts(), edited);

        start();
        chats().open(0);
        QCOMPARE(texts(), edited);
        const QSignalSpy jumps(&chat(), &Chat::messageFound);
        chats().setQuery("zebra");
        chats().open(0);
        QCOMPARE(texts(), original);
        QCOMPARE(jumps.value(0), QVariantList{2});
    }

    void anEditedAnswerKeepsItsThinking() {
        import(R"([{"role": "user", "content": "4 + 5"},
                   {"role": "assistant", "content": "Nine", "reasoning_content": "sum first"}])");
        QVERIFY(chat().edit(1, "Ten"));
        start();
        chats().open(0);
        QCOMPARE(texts(), (QStringList{"4 + 5", "Ten"}));
        QCOMPARE(messages()[1].thinking(), "sum first");

        open(tinyModelFile());
        app_->settings.chatTemplate()->setSource(
            "{{ raise_exception(messages[1].reasoning_content ~ '/' ~ messages[1].content) }}");
        ask("Sure?");
        VERIFY_MENTIONS(noteOn(messages().last()), "sum first/Ten");
    }

    void aMessageWaitsItsTurn() {
        open(tinyModelFile());
        ask("One");
        ask("Two");
        const QStringList patient = texts();
        chat().startNew();
        send("One");
        send("Two");
        QCOMPARE(messages()[3].state, ReplyState::Waiting);
        settle();
        QCOMPARE(texts(), patient);
    }

    void aReplyStaysInItsOwnChat() {
        open(tinyModelFile());
        ask("One");
        const QStringList expected = texts();
        chat().startNew();
        send("One");
        chats().open(1);
        chats().open(0);
        chat().startNew();
        send("Doomed");
        chats().remove(0);
        settle();
        QVERIFY(messages().isEmpty());
        chats().open(0);
        QCOMPARE(texts(), expected);

        send("Deleted in mid-reply");
        WAIT_UNTIL(!messages().last().text().isEmpty());
        chats().remove(0);
        ask("One");
        QCOMPARE(texts(), expected);
        send("Quitting");
        start();
        chats().open(0);
        QCOMPARE(messages().last().state, ReplyState::Interrupted);
    }

    void anOldChatIsToldTodaysDate() {
        open(tinyModelFile());
        ask("Hello");
        app_.reset();
        runSql("UPDATE chats SET template_time = unixepoch('now', '-30 days')");
        start();
        chats().open(0);
        open(tinyModelFile());
        app_->settings.chatTemplate()->setSource("{{ raise_exception(strftime_now('%Y-%m-%d')) }}");
        const QString before = QDate::currentDate().toString(Qt::ISODate);
        ask("What day is it?");
        const QString note = noteOn(messages().last());
        QVERIFY2(note.contains(before) || note.contains(QDate::currentDate().toString(Qt::ISODate)), qPrintable(note));
    }

    void aChatOutlivesItsModel() {
        const QString model = saved(home_->filePath("moved.gguf"), contentsOf(tinyModelFile()));
        open(model);
        ask("Hello");
        start();
        QVERIFY(QFile::remove(model));
        chats().open(0);
        QCOMPARE(chat().awaitedModel(), "moved.gguf");
        ask("Still there?");
        VERIFY_MENTIONS(noteOn(messages().last()), model);

        open(tinyModelFile());
        chat().continueReply();
        settle();
        QCOMPARE(messages().size(), 4);
        QCOMPARE(messages().last().state, ReplyState::Limit);
    }

    void anExportComesBackWhole() {
        open(tinyModelFile());
        values().setSystemPrompt("Be brief.");
        ask("../Hello/world");
        chat().edit(1, "Edited");
        chat().stepBranch(1, -1);
        const QStringList said = texts();
        QCOMPARE(chats().exporter()->nameFor(chat().id(), ChatExporter::Markdown), "Hello world.md");
        const QString markdown = home_->filePath("chat.md");
        exportAndWait(chats(), chats().chatAt(0), ChatExporter::Markdown, markdown);
        VERIFY_MENTIONS(contentsOf(markdown), "## You\n\n../Hello/world\n\n## " + app_->models.name());
        const QString json = home_->filePath("export.json");
        exportAndWait(chats(), chats().chatAt(0), ChatExporter::Json, json);

        values().setSystemPrompt({});
        import(contentsOf(json));
        QCOMPARE(chats().rowCount(), 1);
        chats().remove(0);
        import(contentsOf(json));
        QCOMPARE(texts(), said);
        QCOMPARE(messages()[1].state, ReplyState::Limit);
        QCOMPARE(values().systemPrompt(), "Be brief.");
        chat().stepBranch(1, 1);
        QCOMPARE(messages()[1].text(), "Edited");
    }

    void importing_data() {
        QTest::addColumn<QByteArray>("bytes");
        QTest::addColumn<QString>("problem");
        const QString clean = R"({"messages": [{"role": "system", "content": "Be brief."},
            {"role": "user", "content": [{"type": "text", "text": "Où est 東京?"}]}]})";
        QTest::newRow("clean") << clean.toUtf8() << "";
        QTest::newRow("BOM and CRLF") << "\xEF\xBB\xBF" + clean.toUtf8().replace("\n", "\r\n") << "";
        QTest::newRow("UTF-16") << QByteArray(
                                       QStringEncoder(QStringEncoder::Utf16LE, QStringEncoder::Flag::WriteBom)(clean))
                                << "";
        QTest::newRow("Latin-1") << clean.toLatin1() << "not UTF-8";
        QTest::newRow("cut short") << clean.toUtf8().chopped(3) << "not valid JSON";
        QTest::newRow("no chat") << QByteArray("{}") << "no list of messages";
        QTest::newRow("a tool") << QByteArray(R"([{"role": "tool", "content": "1"}])") << "\"tool\"";
        QTest::newRow("a picture") << QByteArray(R"([{"role": "user", "content": [{"type": "image_url"}]}])")
                                   << "a picture that cannot be imported";
        QTest::newRow("newer") << QByteArray(R"({"format": "parlor-chat", "version": 3})") << "later version";
        QTest::newRow("a loop")
            << QByteArray(
                   R"({"format": "parlor-chat", "messages": [{"id": 1, "parent": 1, "role": "user", "content": ""}]})")
            << "not before it";
    }

    void importing() {
        QFETCH(QByteArray, bytes);
        QFETCH(QString, problem);
        import(bytes);
        VERIFY_MENTIONS(chats().transfers()->problem(), problem);
        QCOMPARE(texts(), problem.isEmpty() ? QStringList{"Où est 東京?"} : QStringList());
        QCOMPARE(values().systemPrompt(), problem.isEmpty() ? "Be brief." : "");
    }

    void idsMayBeStrings() {
        import(R"({"format": "parlor-chat", "leaf": "3", "messages": [
            {"id": "1", "parent": "0", "role": "user", "content": "Hi"},
            {"id": 3, "parent": "1", "role": "assistant", "content": "Chosen"},
            {"id": "b", "parent": 1, "role": "assistant", "content": "Other"}]})");
        QCOMPARE(texts(), QStringList({"Hi", "Chosen"}));
        app_->chat.stepBranch(1, 1);
        QCOMPARE(texts(), QStringList({"Hi", "Other"}));
    }

    void aDamagedFileIsSetAside_data() {
        QTest::addColumn<int>("soundBytes");
        QTest::newRow("from the start") << 0;
        QTest::newRow("after the first page") << 4096;
    }

    void aDamagedFileIsSetAside() {
        QFETCH(int, soundBytes);
        importSaying("Hello");
        app_.reset();
        const QByteArray sound = contentsOf(chatsFile());
        const QByteArray damaged = sound.left(soundBytes).leftJustified(sound.size(), 'x');
        saved(chatsFile(), damaged);
        start();
        const QFileInfo aside = QDir(home_->path()).entryInfoList({"*.damaged-*"}).value(0);
        QCOMPARE(contentsOf(aside.filePath()), damaged);
        VERIFY_MENTIONS(chats().problem(), aside.filePath());
        importSaying("Again");
        start();
        QCOMPARE(listed(), QStringList{"Again"});
        QCOMPARE(chats().problem(), "");
    }

    void aFileOfAnUnknownVersionIsLeftAlone_data() {
        QTest::addColumn<int>("version");
        QTest::addColumn<QString>("problem");
        QTest::newRow("newer") << 1000 << "later version";
        QTest::newRow("older") << 1 << "before the first release";
    }

    void aFileOfAnUnknownVersionIsLeftAlone() {
        QFETCH(int, version);
        QFETCH(QString, problem);
        app_.reset();
        runSql(QString("PRAGMA user_version = %1").arg(version));
        const QByteArray before = contentsOf(chatsFile());
        start();
        VERIFY_MENTIONS(chats().problem(), problem);
        open(tinyModelFile());
        ask("Hello");
        QCOMPARE(messages().size(), 2);
        app_.reset();
        QCOMPARE(contentsOf(chatsFile()), before);
    }

    void aMessageThatCannotBeSavedStaysInTheComposer() {
        app_.reset();
        runSql("CREATE TRIGGER full BEFORE INSERT ON messages BEGIN SELECT raise(FAIL, 'disk is full'); END");
        start();
        open(tinyModelFile());
        ask("Keep me");
        VERIFY_MENTIONS(chat().problem(), "disk is full");
        QCOMPARE(chat().unsentText(), "Keep me");
        QVERIFY(app_->store.list().isEmpty());
    }
};

QTEST_GUILESS_MAIN(ChatsTest)
#include "chats_test.moc"
