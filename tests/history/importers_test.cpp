#include "app/files/file_kind.h"
#include "app/history/json_splitter.h"
#include "tests/history/history_fixture.h"

using namespace parlor;
using namespace parlor::app;
using namespace parlor::test;

namespace {

using Lines = QStringList;

QByteArray listOf(const QJsonArray& chats) {
    return QJsonDocument(chats).toJson();
}

QByteArray encoded(const QByteArray& utf8, QStringConverter::Encoding encoding, bool hasMark) {
    return QStringEncoder(encoding, hasMark ? QStringEncoder::Flag::WriteBom
                                            : QStringEncoder::Flag::Default)(QString::fromUtf8(utf8));
}

QJsonObject withParents(QJsonObject chat, const QMap<QString, QString>& parents) {
    QJsonObject mapping = chat["mapping"].toObject();
    for (const auto& [id, parent] : parents.asKeyValueRange())
        mapping[id] = QJsonObject{{"message", mapping.value(id)["message"]}, {"parent", parent}};
    chat["mapping"] = mapping;
    return chat;
}

} // namespace

class ImportersTest : public QObject {
    Q_OBJECT

private slots:
    void init() {
        failOnAnyWarning();
        QLocale::setDefault(QLocale("en_US"));
        home_ = std::make_unique<HistoryHome>();
    }

    void cleanup() { home_.reset(); }

    void chatGptKeepsEveryTextBranchAndDate() {
        home_->import(home_->put("export.zip", zipped(filesOfSample("chatgpt"))));
        QCOMPARE(home_->describe("chatgpt/c-branches"),
                 Lines({"Café résumé 東京 | 08:00:00.250 to 09:00:00.500 | pinned | I bake.\n\nBe brief.",
                        "08:00:01 You: Name a bread 🍞", " 08:00:02 gpt-4: Rye.",
                        "  08:00:20 You: Why?\nBe \"honest\", [ok]\\", "   *08:00:21.500 gpt-4: It keeps.",
                        " 08:00:10 gpt-4o: Spelt.", "08:00:30 You: Name a cake", " 08:00:31 gpt-4o (stopped): Spon"}));
        const QString work = "o3: {Adding\n\nUse code.} ```python\nprint(2 + 3)\n```\n\n```output\n5\n```\n\n";
        QCOMPARE(home_->describe("chatgpt/c-tools"),
                 Lines({"Tools | 08:00:00.250 to 09:00:00.500 | archived",
                        ("08:00:01 You: <red.png: 4 × 2 #ff0000> <sums.txt: 2 and 3> "
                         "<gone.pdf: [This file was not in the export]> Sum this"),
                        " 08:00:06 " + work + "It is 5.", "  08:00:10 You: Is it prime?",
                        ("   08:00:13 gpt-4o: {Called web:\n```\nsearch(\"5\")\n```} 🙂 Yes. "
                         "([Primes](https://example.org/5)) So says Euclid ([example.com](<https://example.com/e>))."),
                        "    08:00:20 You: Draw it",
                        "     *08:00:23 gpt-4o: <file-Blue2: 2 × 6 #0000ff> **five**\n\n```python\nx = 5\n```",
                        " 08:00:07 " + work + "Five."}));
        const Conversation tools = home_->chats().value("chatgpt/c-tools");
        QCOMPARE(tools.branch(tools.leaf).value(1).details.thinkingSeconds, 7);
        QCOMPARE(report().split("\n\n"),
                 Lines({"export.zip: 2 new chats.", "Chats left out because they have no messages: 1\nNever begun",
                        "Pictures and files that the export names but does not hold: 1\ngone.pdf",
                        "Recordings left out, whose transcripts were kept: 1\nvoice",
                        "Results of searches and other tools left out: 1\nweb",
                        "Pieces of messages left out because Parlor does not know their kind: 1\nhologram",
                        "Citations left out because the export lacks their source: 1\nTools",
                        "Chats put in no project, because the export does not describe theirs: 1\nTools"}));
    }

    void claudeKeepsEveryTextBranchAndDate() {
        home_->import(home_->put("data.zip", zipped(filesOfSample("claude"))));
        QCOMPARE(home_->describe("claude/k-branches"),
                 Lines({"Garden plan | 08:00:00.250 to 09:00:00.500 | Garden",
                        "08:00:01 You: <soil.txt: Clay> <plot.jpg: [This file was not in the export]> Plan a bed, é",
                        " 08:00:02 Claude: {Clay drains badly.} Here:\n\n**Bed**\n\n```python\nrows = 2\n```",
                        "  08:00:20 You: One more row",
                        "   *08:00:21 Claude: **bed**\n\n```diff\n-2\n+3\n```\n\n**notes.md**\n\nWater daily.",
                        (" 08:00:10 Claude: {Called web_search:\n```\n{\"query\":\"clay\"}\n```} Raise it.\n\n"
                         "- <https://example.org/clay>")}));
        QCOMPARE(home_->describe("claude/k-old"),
                 Lines({"Draw a dot | 08:00:00 to 08:01:00", "08:00:01 You: Draw a dot",
                        " 08:00:01  (stopped):", "  08:00:02 You: Are you there?",
                        "   *08:00:03 Claude: {An SVG fits.} Yes.\n\n**Dot**\n\n```svg\n<svg/>\n```\n\nDone."}));
        QCOMPARE(home_->store.projects().all().value(0).instructions, "Use metres.");
        QCOMPARE(report().split("\n\n"),
                 Lines({"data.zip: 2 new chats, 1 new project.",
                        "Pictures and files that the export names but does not hold: 1\nplot.jpg",
                        "Results of searches and other tools left out: 1\nweb_search",
                        "Projects' documents left out, which you can add again as sources: 1\nseeds.md",
                        "Other parts of the export left out: 1\nmemories.json"}));
    }

    void lmStudioKeepsEveryTextBranchAndDate() {
        home_->import(historySample("lmstudio/conversations"));
        QCOMPARE(home_->describe("lmstudio/1709280000250"),
                 Lines({"Colours | 08:00:00.250 to 08:00:30 | pinned | Be exact. | And blue",
                        "08:00:02 You: <green.png: 3 × 3 #00ff00> What colour, é?",
                        " 08:00:02 qwen3-8b: {Look closely.} Lime.", " 08:00:10 qwen3-8b: Green.",
                        "  08:00:20 You: Its code?", "  08:00:20 You: Its hex code?",
                        "   *08:00:20 qwen3-8b: {Called hex:\n```\n{\"of\":\"green\"}\n```} #00ff00",
                        " 08:00:15 qwen3-8b (stopped): Oli"}));
        QCOMPARE(home_->describe("lmstudio/1709283600000"),
                 Lines({"Trains to Bern | 09:00:00 to 09:00:05 | Travel", "09:00:05 You: Trains to Bern",
                        " *09:00:05 qwen3-8b: {Swiss.} Hourly."}));
        QCOMPARE(report().split("\n\n"), Lines({"conversations: 2 new chats, 1 new project.",
                                                "Results of searches and other tools left out: 1\nhex",
                                                "Chats' settings left out: 1\nllm.prediction.temperature"}));
    }

    void janKeepsEveryTextBranchAndDate() {
        home_->import(historySample("jan/threads"));
        QCOMPARE(home_->describe("jan/jan_1709280000"),
                 Lines({"Tides | 08:00:00.250 to 08:01:00 | Be kind.", "08:00:01 You: Why tides, é?",
                        " *08:00:02 mistral-7b: {The moon.} Gravity."}));
        QCOMPARE(home_->describe("jan/7c1e"),
                 Lines({"Paint | 08:00:01 to 09:00:00.500 | pinned | House",
                        ("08:00:01 You: <Picture 1: 5 × 1 #ffff00> <wall.txt: North wall> "
                         "<plan.pdf: [This file was not in the export]> Match this"),
                        " 08:00:02 jan-nano: {It is bright.\n\nCalled mix:\n```\n{\"n\":1}\n```} Lemon.",
                        "  08:00:05 You: Matt?", "   *08:00:06 jan-nano: Yes.", " 08:00:10 jan-nano: Ochre.",
                        "08:00:20 You: Any blue?", " 08:00:21 jan-nano (stopped): Nav"}));
    }

    void eachFormIsKnownAndAddsNothingTwice_data() {
        QTest::addColumn<QString>("sample");
        QTest::addColumn<QString>("form");
        QTest::addColumn<int>("chats");
        for (const char* app : {"chatgpt", "claude", "lmstudio", "jan"})
            for (const char* form : {"as it is", "zipped", "zipped on a Mac", "zipped on Windows"})
                QTest::addRow("%s, %s", app, form) << app << form << 2;
        for (const char* part :
             {"chatgpt/conversations.json", "claude/conversations.json", "lmstudio/conversations", "jan/threads"})
            QTest::newRow(part) << part << "as it is" << 2;
        for (const char* part : {"lmstudio/conversations/1709280000250.conversation.json", "jan/threads/7c1e",
                                 "jan/threads/7c1e/thread.json", "jan/threads/7c1e/messages.jsonl"})
            QTest::newRow(part) << part << "as it is" << 1;
        QTest::newRow("LM Studio's chats, zipped") << "lmstudio/conversations" << "zipped" << 2;
        QTest::newRow("a thread, zipped") << "jan/threads/7c1e" << "zipped on a Mac" << 1;
    }
    void eachFormIsKnownAndAddsNothingTwice() {
        QFETCH(QString, sample);
        QFETCH(QString, form);
        QFETCH(int, chats);
        test::Parts files = filesOfSample(sample, form == "zipped" ? "" : "My chats/");
        if (form.endsWith("Mac"))
            files += test::Parts{{"__MACOSX/My chats/._conversations.json", "x"}, {".DS_Store", "x"}};
        if (form.endsWith("Windows"))
            for (auto& file : files)
                file.first.replace('/', '\\');
        const QString path = form == "as it is" ? historySample(sample) : home_->put("a.zip", zipped(files));
        QCOMPARE(kindOfFile(QUrl::fromLocalFile(path)), FileKind::Chat);

        home_->import(path);
        QCOMPARE(problem(), "");
        QCOMPARE(home_->store.allChats().size(), chats);
        const Lines first = home_->describeAll();
        const qsizetype projects = home_->store.projects().all().size();
        home_->import(path);
        QCOMPARE(home_->describeAll(), first);
        QCOMPARE(home_->store.allChats().size(), chats);
        QCOMPARE(home_->store.projects().all().size(), projects);
        VERIFY_MENTIONS(report(), chats == 1 ? ": 1 chat that was here already." : ": 2 chats that were here already.");
    }

    void ordinaryFilesStayDocuments() {
        const QByteArray index = R"({"mapping": {"properties": {}}, "versions": [1], "uuid": "chat_messages."})";
        home_->put("notes/conversations.json", index);
        home_->put("notes/a/messages.jsonl", R"({"from": "Ann"})");
        home_->put("notes/a/b/1.conversation.json", "{}");
        for (const QString& path :
             {home_->folder.filePath("notes"), home_->folder.filePath("notes/a/messages.jsonl"),
              home_->put("index.json", index), home_->put("wide.json", encoded(index, QStringConverter::Utf16LE, true)),
              home_->put("a.zip", zipped({{"conversations.json", index}, {"a.txt", "Tea"}})),
              home_->put("cut.zip", zipped(filesOfSample("claude")).left(900))})
            QVERIFY2(kindOfFile(QUrl::fromLocalFile(path)) == FileKind::Document, qPrintable(path));
    }

    void aSplitExportIsReadWhole() {
        home_->import(home_->put("a.zip", zipped({{"conversations-000.json", listOf({chatGptChat("A", {"a"})})},
                                                  {"conversations-001.json", "[{\"title\": \"Cut"},
                                                  {"conversations-002.json", listOf({chatGptChat("B", {"b"})})},
                                                  {"shared_conversations.json", "[{}]"}})));
        QCOMPARE(home_->chats().keys(), Lines({"chatgpt/A", "chatgpt/B"}));
        VERIFY_MENTIONS(report(), "Files that could not be read: 1\n• conversations-001.json: It is not valid JSON");
    }

    void aGrownExportAddsOnlyWhatIsNew() {
        home_->import(home_->put("a.json", listOf({chatGptChat("A", {"1", "2"}), chatGptChat("B", {"1", "2"})})));
        const QJsonObject grown = withParents(chatGptChat("A", {"1", "2", "3", "4", "3 again"}), {{"4", "1"}});
        home_->import(home_->put("a.json", listOf({grown, chatGptChat("B", {"1", "2"}), chatGptChat("C", {"1"})})));
        QCOMPARE(report(), "a.json: 1 new chat, 1 chat with new messages, 1 chat that was here already.");
        QCOMPARE(home_->describe("chatgpt/A"),
                 Lines({"A | 08:00:00 to 08:04:00", "08:00:00 You: 1", " 08:01:00 : 2", "  08:02:00 You: 3",
                        "   08:03:00 : 4", "  *08:04:00 You: 3 again"}));
    }

    void charactersThatTheDatabaseChangesAddNothingTwice() {
        const QString path = home_->put("a.json", listOf({chatGptChat("A", {"@", "Half: #", "A nought: %"})})
                                                      .replace("@", "\\ufeffMarked \\uffff")
                                                      .replace("#", "\\ud83d")
                                                      .replace("%", "\\u0000."));
        home_->import(path);
        home_->import(path);
        QCOMPARE(home_->describe("chatgpt/A").mid(1),
                 Lines({"08:00:00 You: Marked \uFFFD", " 08:01:00 : Half: \uFFFD",
                        QString("  *08:02:00 You: A nought: ") + QChar(0) + u'.'}));
    }

    void everyEncodingGivesTheSame_data() {
        QTest::addColumn<QString>("app");
        for (const char* app : {"chatgpt", "claude", "lmstudio", "jan"})
            QTest::newRow(app) << app;
    }
    void everyEncodingGivesTheSame() {
        QFETCH(QString, app);
        home_->import(historySample(app));
        for (const auto encoding : {QStringConverter::Utf8, QStringConverter::Utf16LE, QStringConverter::Utf16BE}) {
            test::Parts files = filesOfSample(app);
            for (auto& [name, bytes] : files)
                if (name.contains(".json"))
                    bytes = encoded(bytes.replace("\n", "\r\n"), encoding, encoding != QStringConverter::Utf16BE);
            HistoryHome other;
            other.import(other.put("a.zip", zipped(files)));
            QCOMPARE(other.describeAll(), home_->describeAll());
        }
    }

    void aListMayBeCutAnywhere() {
        const QByteArrayList items{"{\"a\": \"],\\\\\", \"b\": [1, {\"c\": \"\\\"}🍞\"}]}", " [[], {}]", " 7"};
        for (const auto encoding : {QStringConverter::Utf8, QStringConverter::Utf16LE}) {
            const QByteArray text = encoded(" [" + items.join(',') + "]\n", encoding, true);
            for (qsizetype cut = 4; cut < text.size(); ++cut) {
                QByteArrayList found;
                JsonSplitter splitter(1000, [&](const QByteArray& item) { found << item; });
                splitter.add(text.first(cut));
                splitter.add(text.sliced(cut));
                splitter.finish();
                QCOMPARE(found, items);
            }
        }
    }

    void orphansAndCirclesLoseNoText() {
        const QJsonObject chat = chatGptChat("A", {"1", "2", "orphan", "4", "circle", "6", "own parent"});
        home_->import(home_->put("a.json", listOf({withParents(chat, {{"2", "gone"}, {"4", "5"}, {"6", "6"}})})));
        QCOMPARE(home_->describe("chatgpt/A").mid(1),
                 Lines({"08:00:00 You: 1", " 08:01:00 : 2", "08:02:00 You: orphan", " 08:03:00 : 4",
                        "08:04:00 You: circle", " 08:05:00 : 6", "*08:06:00 You: own parent"}));
        VERIFY_MENTIONS(report(), "because the message before them is missing: 3\nA");
    }

    void aBadChatIsNamedAndTheRestCome_data() {
        QTest::addColumn<QByteArray>("mapping");
        QTest::addColumn<QString>("cause");
        QTest::newRow("not JSON") << QByteArray("{nonsense}") << "It is not valid JSON";
        QTest::newRow("Latin-1") << QByteArray("\"caf\xE9\"") << "It is not valid JSON";
        QTest::newRow("no tree") << QByteArray("7") << "Its \"mapping\" is not a tree";
        QTest::newRow("deep") << QByteArray(100000, '[') + QByteArray(100000, ']') << "It nests more than 200";
        QTest::newRow("many values") << '[' + QByteArray("0,").repeated(4'000'000) + "0]"
                                     << "It has more than 4000000 values";
        // Each of 3,000 ways through a reply would repeat its start.
        const QByteArray step =
            R"("%1": {"parent": "0", "message": {"author": {"role": "assistant"}, "content": {"parts": ["%2"]}}})";
        QByteArrayList steps;
        for (int id = 0; id <= 3000; ++id)
            steps << QString(step).arg(id).arg(QString(id == 0 ? 50000 : 1, u'a')).toUtf8();
        QTest::newRow("multiplied") << '{' + steps.join(',') + '}' << "It has more than 128000000 characters";
    }
    void aBadChatIsNamedAndTheRestCome() {
        QFETCH(QByteArray, mapping);
        QFETCH(QString, cause);
        const QByteArrayList chats{QJsonDocument(chatGptChat("A", {"a"})).toJson(),
                                   "{\"title\": \"The \\\"bad\\\" one\", \"mapping\": " + mapping + '}',
                                   QJsonDocument(chatGptChat("B", {"b"})).toJson()};
        home_->import(home_->put("a.json", '[' + chats.join(',') + ']'));
        QCOMPARE(home_->chats().keys(), Lines({"chatgpt/A", "chatgpt/B"}));
        VERIFY_MENTIONS(report(), "Chats that could not be read: 1\n• The \"bad\" one: " + cause);
        QCOMPARE(problem(), "");
    }

    void aBadLineOfJansCostsOnlyItself() {
        const QByteArrayList lines = contentsOf(historySample("jan/threads/jan_1709280000/messages.jsonl")).split('\n');
        home_->import(home_->put("t/messages.jsonl", lines[0] + "\n{\"id\": \"cut\n" + lines[1]));
        QCOMPARE(home_->describe("jan/jan_1709280000").mid(1),
                 Lines({"08:00:01 You: Why tides, é?", " *08:00:02 : {The moon.} Gravity."}));
        VERIFY_MENTIONS(report(), "line 2: It is not valid JSON");
        VERIFY_MENTIONS(report(), "• thread.json: There is no such file.");
    }

    void aFileThatIsCutShortGivesItsFirstChats() {
        home_->import(home_->put("a.json", listOf({chatGptChat("A", {"a"}), chatGptChat("B", {"b"})}).chopped(30)));
        QCOMPARE(home_->chats().keys(), Lines{"chatgpt/A"});
        VERIFY_MENTIONS(problem(), "Only a part of a.json could be imported. It is not valid JSON: it ends in the");
    }

    void aStepOfAnUnknownKindIsReported() {
        QByteArray json = contentsOf(historySample("lmstudio/conversations/1709280000250.conversation.json"));
        home_->import(home_->put("a.json", json.replace("debugInfoBlock", "dreamBlock")));
        VERIFY_MENTIONS(report(), "does not know their kind: 1\ndreamBlock");
    }

    void aChatCannotAttachFilesFromElsewhere() {
        home_->put("secret.txt", "Key");
        home_->put("user-files/other.txt", "");
        home_->import(home_->put("conversations/5.conversation.json",
                                 R"({"messages": [{"versions": [{"role": "user", "content": )"
                                 R"([{"type": "file", "fileIdentifier": "../secret.txt"}]}]}]})"));
        VERIFY_MENTIONS(home_->describe("lmstudio/5").join(u'\n'), "<secret.txt: [This file was not in the export]>");
    }

    void whatIsNoHistoryIsRefused_data() {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QByteArray>("bytes");
        QTest::addColumn<QString>("cause");
        const QByteArray whole = zipped(filesOfSample("claude"));
        const auto manifest = [](const QByteArray& json) { return zipped({{"parlor-archive.json", json}}); };
        QTest::newRow("cut") << "a.zip" << whole.left(900) << "damaged, incomplete or locked ZIP";
        QTest::newRow("no chats") << "a.zip" << zipped({{"a.txt", "Tea"}}) << "no chats of ChatGPT";
        QTest::newRow("nested") << "a.zip" << zipped({{"inner/a.zip", whole}, {"b.txt", "b"}}) << "holds ZIP files";
        QTest::newRow("empty") << "a.json" << QByteArray() << "It is empty.";
        QTest::newRow("other JSON") << "a.json" << QByteArray("{}") << "no list of messages";
        QTest::newRow("links") << "manifest-0195a1b2-0000-7000-8000-00000000abcd-2026.json"
                               << QByteArray(R"({"name": "conversations-000.zip"})") << "only has the links";
        QTest::newRow("later") << "a.zip" << manifest(R"({"format": "parlor-archive", "version": 2, "chats": 0})")
                               << "later version";
        QTest::newRow("endless") << "a.zip" << manifest(R"({"format": "parlor-archive", "version": 1, "chats": 1e12})")
                                 << "more than 1000000 chats";
    }
    void whatIsNoHistoryIsRefused() {
        QFETCH(QString, name);
        QFETCH(QByteArray, bytes);
        QFETCH(QString, cause);
        home_->import(home_->put(name, bytes));
        VERIFY_MENTIONS(problem(), name + " could not be imported. ");
        VERIFY_MENTIONS(problem(), cause);
        QCOMPARE(report(), "");
    }

private:
    QString report() const { return home_->transfers.report(); }
    QString problem() const { return home_->transfers.problem(); }

    std::unique_ptr<HistoryHome> home_;
};

QTEST_GUILESS_MAIN(ImportersTest)
#include "importers_test.moc"
