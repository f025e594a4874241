#include "app/controllers/api_controller.h"
#include "app/history/chat_files.h"
#include "app/inference/engine_thread.h"
#include "app/library/core/library_settings.h"
#include "app/library/core/own_downloads.h"
#include "app/settings/settings.h"
#include "app/store/chat_store.h"
#include "tests/app/temporary_home.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QStandardPaths>

using namespace parlor::app;
using namespace parlor::test;

namespace {

constexpr auto modelPath = "/srv/models/Модели #1/SmolLM2/SmolLM2-135M-Instruct.Q4_1.gguf";

void compareAttachments(const Attachments& attachments, const QJsonArray& expected) {
    static const QStringList uses{"whole", "passages", "parts", "excerpt"};
    QCOMPARE(attachments.size(), expected.size());
    for (qsizetype index = 0; index < expected.size(); ++index) {
        const QJsonValue details = expected[index]["details"];
        const Attachment wanted{.name = expected[index]["name"].toString(),
                                .text = expected[index]["content"].toString(),
                                .pageCount = details["pageCount"].toInt(),
                                .pages = details["pages"].toString(),
                                .tokens = details["tokens"].toInt(),
                                .tokensEstimated = details["tokensEstimated"].toBool(),
                                .use = static_cast<Attachment::Use>(uses.indexOf(details["use"].toString("whole"))),
                                .lines = details["lines"].toString(),
                                .instalment = details["part"].toInt(),
                                .next = details["next"].toInteger()};
        QVERIFY2(attachments[index] == wanted, qPrintable(wanted.name));
    }
}

void compareMessage(const ChatMessage& message, const QJsonValue& expected) {
    static const QMap<QString, ReplyState> states{
        {"written", ReplyState::Written}, {"complete", ReplyState::Complete}, {"limit", ReplyState::Limit},
        {"stopped", ReplyState::Stopped}, {"failed", ReplyState::Failed},     {"interrupted", ReplyState::Interrupted}};
    QCOMPARE(message.isFromUser(), expected["role"] == "user");
    QCOMPARE(message.text(), expected["content"].toString());
    QCOMPARE(message.thinking(), expected["reasoning_content"].toString());
    QCOMPARE(message.state, states[expected["state"].toString("written")]);
    const QJsonValue details = expected["details"];
    QCOMPARE(message.details.model, details["model"].toString());
    QCOMPARE(message.details.tokens, details["tokens"].toInt());
    QCOMPARE(message.details.tokensPerSecond, details["tokensPerSecond"].toDouble());
    QCOMPARE(message.details.firstTokenSeconds, details["firstTokenSeconds"].toDouble());
    QCOMPARE(message.details.thinkingSeconds, details["thinkingSeconds"].toDouble());
    QCOMPARE(message.details.limit, details["limit"].toInt());
    QCOMPARE(message.details.firstRemembered, details["firstRemembered"].toInt(-1));
    QCOMPARE(message.details.notices, details["notices"].toString());
    QCOMPARE(message.details.error, details["error"].toString());
    compareAttachments(message.attachments(), expected["attachments"].toArray());
}

/// With an export, read as plain JSON. The ids may differ, and the tree may not.
void compareChat(const Conversation& chat, const QJsonObject& expected) {
    QCOMPARE(chat.title, expected["title"].toString());
    QCOMPARE(chat.model, modelPath);
    QCOMPARE(chat.values, expected["settings"].toObject());
    const QJsonArray messages = expected["messages"].toArray();
    QCOMPARE(std::ssize(chat.messages()), messages.size());
    QHash<qint64, MessageId> ids;
    for (qsizetype index = 0; const auto& [id, message] : chat.messages()) {
        const QJsonValue wanted = messages[index++];
        ids[wanted["id"].toInteger()] = id;
        QCOMPARE(message.parent, ids.value(wanted["parent"].toInteger()));
        compareMessage(message, wanted);
    }
    QCOMPARE(chat.leaf, ids[expected["leaf"].toInteger()]);
}

} // namespace

/// Opens the files that Parlor 0.1.0 wrote. They are never edited or made again: a release that changes a format adds
/// a folder of its own, and a test of it.
class ReleasesTest : public QObject {
    Q_OBJECT

    TemporaryHome home_;

    static QString kept(const QString& name) { return PARLOR_RELEASES "/0.1.0/" + name; }
    static QByteArray exportOf(ChatId chat) { return contentsOf(kept(QString("chat-%1.json").arg(chat))); }

    /// Opening a file may write to it.
    static QString copyOf(const QString& name) {
        return saved(QStandardPaths::writableLocation(QStandardPaths::AppConfigLocation) + u'/' + name,
                     contentsOf(kept(name)));
    }

private slots:
    void init() { failOnAnyWarning(); }

    void theDatabaseHoldsEveryChat() {
        ChatStore store(copyOf("chats.sqlite"));
        QCOMPARE(store.database().openingProblem(), "");
        QStringList sidebar;
        for (const ChatEntry& entry : store.list()) {
            sidebar << (entry.pinned ? "Pinned: " : "") + entry.title;
            const QJsonObject expected = QJsonDocument::fromJson(exportOf(entry.chat)).object();
            const Conversation chat = store.load(entry.chat).value_or(Conversation());
            compareChat(chat, expected);
            QCOMPARE(chat.templateTime, expected["templateTime"].toInteger());
            QCOMPARE_LT(std::abs(entry.updated / 1000 - chat.templateTime), 60);
            QCOMPARE(chat.unsent.text(), entry.pinned ? "An unsent draft: Привет" : "");
            QCOMPARE(chat.unsent.attachments().size(), entry.pinned ? 1 : 0);
        }
        QCOMPARE(sidebar, (QStringList{"Pinned: Capitals · 首都", "What is four plus five?", "Summarise these."}));

        const Attachments note{{.name = "заметка.txt", .text = "Чай в пять.\n\tTea at five ☕", .tokens = 36}};
        QVERIFY(store.loadNew().unsent.attachments() == note);
        QVERIFY(store.load(1).value_or(Conversation()).unsent.attachments() == note);
        for (const auto& [words, message] : {std::pair{"東京", 1}, {"MADRID españa", 8}, {"long story", 20}})
            QCOMPARE(store.search(words).value(0).message, message);
    }

    void theUpgradedDatabaseHasTheSchemaOfANewOne() {
        const auto schemaOf = [](const QString& file) {
            ChatDatabase database(file);
            QSqlQuery rows =
                database.run("SELECT o.type, o.name, c.name, c.type, c.\"notnull\", c.dflt_value, c.pk, c.hidden "
                             "FROM sqlite_schema o LEFT JOIN pragma_table_xinfo(o.name) c ORDER BY o.name, c.cid");
            QStringList fields;
            while (rows.next())
                for (int column = 0; column < 8; ++column)
                    fields << rows.value(column).toString();
            return fields;
        };
        const QString upgraded = copyOf("chats.sqlite");
        QVERIFY(schemaOf(upgraded).contains("parts"));
        QCOMPARE(schemaOf(upgraded), schemaOf(upgraded + ".new"));
        SqlConnection file(upgraded);
        QCOMPARE(file.valueOf("PRAGMA integrity_check"), "ok");
        file.run("INSERT INTO search (search, rank) VALUES ('integrity-check', 1)");
        QCOMPARE(file.error().text(), "");
    }

    void aReplyThatACrashLeftIsUpgradedToo() {
        const QString file = copyOf("chats.sqlite");
        SqlConnection(file).run(
            "UPDATE messages SET state = 'streaming', content = 'A zebra', thinking = 'Hm' WHERE id = 12");
        ChatStore store(file);
        const ChatMessage reply = store.load(2).value_or(Conversation()).at(12);
        QCOMPARE(reply.state, ReplyState::Interrupted);
        QVERIFY(reply.parts == (Parts{reply.attachments().value(0), ThinkingPart{"Hm"}, TextPart{"A zebra"}}));
        QCOMPARE(store.search("zebra").value(0).message, 12);
    }

    void theDatabaseHoldsTheTokensOfEachReply() {
        ChatStore store(copyOf("chats.sqlite"));
        for (const ChatEntry& entry : store.list()) {
            const Conversation chat = store.load(entry.chat).value_or(Conversation());
            for (const auto& [id, message] : chat.messages()) {
                if (message.details.tokens == 0)
                    continue;
                const TokenRecord record = TokenRecord::fromBytes(store.tokensOf(id)).value_or(TokenRecord());
                QCOMPARE(record.model, modelPath);
                QCOMPARE(record.characters, message.length());
                // The end token is rated too.
                QCOMPARE(record.tokens.size(),
                         message.details.tokens + (message.state == ReplyState::Complete ? 1 : 0));
                QByteArray spelt;
                for (const RatedToken& token : record.tokens)
                    spelt += token.chosen.spelling;
                VERIFY_MENTIONS(spelt, message.thinking());
                VERIFY_MENTIONS(spelt, message.text());
            }
        }

        // As Python's sqlite3, zlib and struct read it.
        const TokenRecord record = TokenRecord::fromBytes(store.tokensOf(17)).value_or(TokenRecord());
        QCOMPARE(record.prompt, "<|im_start|>user\nWhat is four plus five?<|im_end|>\n<|im_start|>assistant\n<think>");
        QVERIFY(!record.thinking);
        const QList<TokenChoice> likeliest{{198, 0.1259908676147461F, "\n"},
                                           {19622, 0.07065466046333313F, "Four"},
                                           {36, 0.050184767693281174F, "4"},
                                           {13996, 0.049444809556007385F, "four"},
                                           {788, 0.03983496129512787F, "In"}};
        QVERIFY(record.tokens.value(0) == RatedToken({likeliest[0], likeliest}));
    }

    void theExportsAreImportedWhole() {
        for (const ChatId id : {1, 2, 3}) {
            const QJsonObject expected = QJsonDocument::fromJson(exportOf(id)).object();
            const qint64 now = QDateTime::currentSecsSinceEpoch();
            const Conversation chat = parseChat(exportOf(id));
            compareChat(chat, expected);
            // An import takes no date from the future.
            if (expected["templateTime"].toInteger() <= now)
                QCOMPARE(chat.templateTime, expected["templateTime"].toInteger());
        }
    }

    void theSettingsAreAllThere() {
        const QString file = copyOf("settings.ini");
        const QString chats = copyOf("chats.sqlite");
        // What is read below has been through the upgrade, and a restart.
        {
            ChatStore store(chats);
            const Settings upgraded(file, store);
        }
        for (const char* words : {"terse", "draft, ½", "Brief"})
            QVERIFY2(!contentsOf(file).contains(words), words);
        ChatStore store(chats);
        Settings settings(file, store);
        const QJsonObject everything{{"temperature", 0.35},
                                     {"topK", 17},
                                     {"topP", 0.85},
                                     {"minP", 0.02},
                                     {"repeatPenalty", 1.15},
                                     {"repeatLastN", -1},
                                     {"presencePenalty", -0.5},
                                     {"frequencyPenalty", 0.25},
                                     {"seed", 4294967295.0},
                                     {"replyLimit", 900},
                                     {"thinkingBudget", 6},
                                     {"systemPrompt", "You are \"terse\"; a=b, @home\n日本語 🎄"}};
        QCOMPARE(store.loadNew().unsent.text(), "A new chat's draft, ½ done");
        QCOMPARE(settings.lastModel(), modelPath);
        QCOMPARE(settings.modelBeingLoaded(), "");
        QCOMPARE(settings.appearance(), Settings::Dark);
        QCOMPARE(settings.windowSize(), QSize(900, 640));
        QCOMPARE(settings.textSize()->integer(), 120);
        QVERIFY(!settings.isSidebarOpen());

        SpeedSettings& speed = *settings.speed();
        QCOMPARE(settings.threads()->chosen(), 1.0);
        QCOMPARE(speed.cacheLimit()->chosen(), 2.5);
        QCOMPARE(speed.idleMinutes()->chosen(), 15.0);
        QCOMPARE(speed.readAhead(), SpeedSettings::Never);
        QVERIFY(settings.blasOnly() && speed.hasSmallCache() && !speed.speculates());
        QCOMPARE(settings.hosts()->list(), "localhost\nattic # upstairs\n");
        QVERIFY(settings.hosts()->inUse() == std::vector<std::string>({"localhost", "attic"}));

        QCOMPARE(settings.presets(), (QStringList{"Brief, 简短", "Everything"}));
        ChatValues values;
        settings.applyPreset("Everything", &values);
        QCOMPARE(values.toJson(), everything);
        settings.applyPreset("Brief, 简短", &values);
        QCOMPARE(values.toJson(), (QJsonObject{{"temperature", 0},
                                               {"replyLimit", 24},
                                               {"systemPrompt", "Answer briefly.\nRéponds en peu de mots, 请简短。"}}));

        // What is kept for each model.
        QCOMPARE(settings.defaultsFor(modelPath), everything);
        parlor::ModelInfo model;
        model.path = modelPath;
        settings.adoptModel(model);
        QCOMPARE(settings.context()->chosen(), 512.0);
        QVERIFY(settings.thinking());
        QCOMPARE(speed.draftModel(), "/srv/models/draft é.gguf");
        QCOMPARE(settings.chatTemplate()->variables(), "{\"tone\": \"höflich\"}");
        QCOMPARE(settings.chatTemplate()->source(), "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}"
                                                    "<|im_end|>\n{% endfor %}<|im_start|>assistant\n<think>\n");
    }

    void theApisSettingsAreAllThere() {
        EngineThread engine;
        ApiController api(engine, copyOf("api.ini"));
        QVERIFY(api.isEnabled());
        QCOMPARE(api.port()->chosen(), 0.0);
        QCOMPARE(api.address(), "127.0.0.1");
        QCOMPARE(api.key(), "sample-key");
        QCOMPARE(api.origins(), "app://editor, http://localhost:3000");
        QCOMPARE(api.hosts(), "parlor.example");
        QCOMPARE(api.problem(), "");
    }

    void theLibrarysFilesAreAllThere() {
        copyOf("library.ini");
        copyOf("hub-token");
        LibrarySettings library;
        QCOMPARE(library.openedModels(), QStringList());
        library.addOpenedModel(modelPath);
        QCOMPARE(library.openedModels(), QStringList{modelPath});
        QCOMPARE(library.downloadFolder(), "/srv/models/downloads");
        QCOMPARE(library.addedFolders(), (QStringList{"/srv/models/Модели #1", "/srv/docs"}));
        QCOMPARE(library.token(), "sample-token");

        const OwnDownload download = readReceipt(kept("")).value_or(OwnDownload());
        QCOMPARE(download.model.id(), "owner/Tiny-GGUF@0123456789abcdef0123456789abcdef01234567:Q4_K_M");
        QCOMPARE(download.files, (QStringList{"Tiny-Q4_K_M-00001-of-00002.gguf", "Tiny-Q4_K_M-00002-of-00002.gguf"}));
        QCOMPARE(download.bytes, 5'000'000'000);
    }
};

QTEST_GUILESS_MAIN(ReleasesTest)
#include "releases_test.moc"
