#include "tests/app/chat_fixture.h"
#include "tests/app/stepped_window.h"
#include "tests/engine/models/conversation.h"

#include <QDir>
#include <QJsonDocument>
#include <QJsonObject>
#include <QSignalSpy>

#include <sys/resource.h>
#include <unistd.h>

using namespace parlor;
using namespace parlor::app;
using namespace parlor::test;

namespace {

constexpr int vastContext = 1 << 24;

ReplyRequest hello(int tokens, const Sampling& sampling = {.temperature = 0}) {
    return {{{"user", "Hello"}}, {.sampling = sampling, .maxTokens = tokens, .ignoreEnd = true}};
}

QStringList piecesOfReply(const std::function<void(WindowTasks&, int tokens)>& afterStep) {
    SteppedWindow window;
    WindowTasks& tasks = window.tasks;
    QStringList pieces;
    QObject::connect(&tasks, &WindowTasks::token, [&](RequestId /*id*/, const TokenEvent& event) {
        if (event.stats.replyTokens > pieces.size())
            pieces << textIn(event.parts);
        afterStep(tasks, event.stats.replyTokens);
    });
    QSignalSpy finished(&tasks, &WindowTasks::replyFinished);
    tasks.load(1, {tinyModelFile().toStdString()});
    tasks.reply(2, hello(24));
    finished.wait(patienceMs);
    return pieces;
}

/// While it lives the process can have only 2 GB more, however much memory the machine has.
class ScarceMemory {
public:
    ScarceMemory() {
        getrlimit(RLIMIT_AS, &usual_);
        const rlim_t inUse = contentsOf("/proc/self/statm").split(' ').first().toULongLong() * getpagesize();
        const rlimit scarce{inUse + 2'000'000'000, usual_.rlim_max};
        setrlimit(RLIMIT_AS, &scarce);
    }
    ~ScarceMemory() { setrlimit(RLIMIT_AS, &usual_); }

private:
    rlimit usual_{};
};

} // namespace

class InferenceTest : public QObject, ChatFixture {
    Q_OBJECT

    void verifyChatWorks() {
        app_->chat.startNew();
        send("Hello");
        settle();
        QCOMPARE(messages().size(), 2);
        VERIFY_MENTIONS(noteOn(messages()[1]), "limit of 8 tokens");
    }

    /// The tiny model, with a context so long that its cache takes over 4 GB.
    QString vastModel() const {
        const QDir copy(home_->filePath("vast"));
        for (const QFileInfo& file : QDir(tinyModelFolder()).entryInfoList({"*.json", "*.jinja", "*.safetensors"}))
            saved(copy.filePath(file.fileName()), contentsOf(file.filePath()));
        QJsonObject config = QJsonDocument::fromJson(contentsOf(copy.filePath("config.json"))).object();
        config["max_position_embeddings"] = vastContext;
        saved(copy.filePath("config.json"), QJsonDocument(config).toJson());
        return copy.path();
    }

private slots:
    void init() { startAfresh(); }
    void cleanupTestCase() { app_.reset(); }

    void everyTokenIsSignalledBeforeTheResult() {
        EngineThread& engine = app_->engine;
        QMap<RequestId, QList<int>> counts;
        connect(&engine, &EngineThread::token, [&](RequestId id, const TokenEvent& event) {
            if (event.stats.replyTokens > counts[id].size())
                counts[id] << event.stats.replyTokens;
        });
        engine.load({tinyModelFile().toStdString()});
        const auto first = engine.reply(hello(4));
        const auto second = engine.reply(hello(2));
        WAIT_UNTIL(second.result.isFinished());
        QCOMPARE(counts[first.id], (QList{1, 2, 3, 4}));
        QCOMPARE(counts[second.id], (QList{1, 2}));
        QCOMPARE(first.result.resultCount(), 1);
        QCOMPARE(first.result.result().reason, StopReason::Length);
    }

    void everyRequestEndsOnce() {
        auto engine = std::make_unique<EngineThread>();
        std::stop_source stop;
        stop.request_stop();
        ReplyRequest unwanted = hello(4);
        unwanted.stop = stop.get_token();

        const auto early = engine->reply(hello(4));
        WAIT_UNTIL(early.result.isFinished());
        VERIFY_MENTIONS(early.result.result().error, "No model");

        const auto cancelled = engine->load({.path = tinyModelFile().toStdString(), .stop = stop.get_token()});
        engine->load({tinyModelFile().toStdString()});
        const auto stopped = engine->reply(unwanted);
        const auto atExit = engine->reply(hello(100));
        engine.reset();
        QCOMPARE(cancelled.result().outcome, ModelResult::Outcome::Cancelled);
        QCOMPARE(stopped.result.result().reason, StopReason::Stopped);
        QCOMPARE(atExit.result.resultCount(), 1);
    }

    void settingsApplyInMidReply() {
        const QStringList greedy = piecesOfReply([](WindowTasks&, int) {});
        QCOMPARE(greedy.size(), 24);

        const QStringList heated = piecesOfReply([](WindowTasks& tasks, int tokens) {
            if (tokens == 8)
                tasks.setSampling(2, {.temperature = 100, .topK = 0, .topP = 1, .minP = 0, .seed = 1});
        });
        QCOMPARE(heated.mid(0, 8), greedy.mid(0, 8));
        QVERIFY(heated.mid(8, 3) != greedy.mid(8, 3));

        QCOMPARE(piecesOfReply([](WindowTasks& tasks, int tokens) { tasks.setThreads({1, 1 + tokens % 2}); }), greedy);
    }

    void aBadFileLeavesTheModelAndItsReply_data() {
        QTest::addColumn<QByteArray>("bytes");
        QTest::newRow("missing") << QByteArray();
        QTest::newRow("cut short") << contentsOf(tinyModelFile()).chopped(1000);
        QTest::newRow("not a model") << QByteArray("<!DOCTYPE html><html></html>");
    }

    void aBadFileLeavesTheModelAndItsReply() {
        QFETCH(QByteArray, bytes);
        const QString bad = home_->filePath("bad.gguf");
        if (!bytes.isNull())
            saved(bad, bytes);
        open(tinyModelFile());
        send("Hello");
        open(bad);
        VERIFY_MENTIONS(app_->models.problem(), "bad.gguf");
        VERIFY_MENTIONS(noteOn(messages().last()), "limit of 8 tokens");
        QCOMPARE(app_->settings.lastModel(), tinyModelFile());
        verifyChatWorks();
    }

    void switching_data() {
        QTest::addColumn<bool>("fitTogether");
        QTest::addColumn<QString>("fate");
        for (const char* fate : {"loads", "fails", "is cancelled"}) {
            QTest::addRow("%s beside the old", fate) << true << fate;
            QTest::addRow("%s in its place", fate) << false << fate;
        }
    }

    void switching() {
        QFETCH(bool, fitTogether);
        QFETCH(QString, fate);
        Models models([&] { return fitTogether ? std::numeric_limits<std::uint64_t>::max() : 0; }, {});
        const auto old = ModelSource::open(tinyModelFile().toStdString());
        models.setThreads({1, 1});
        models.load(old, {.context = 100});

        const auto next = ModelSource::open(vastModel().toStdString());
        std::stop_source stop;
        bool heldBoth = false;
        bool restored = false;
        const std::string error = errorFrom([&] {
            models.load(next, {.context = 50}, stop.get_token(), [&](LoadProgress step) {
                heldBoth |= models.main() != nullptr;
                restored |= step.restoring;
                if (fate == "is cancelled")
                    stop.request_stop();
                if (fate == "fails" && !step.restoring && step.fraction > 0)
                    throw Error("The disk has gone.");
            });
        });

        const bool loads = fate == "loads";
        QCOMPARE(error.empty(), loads);
        QCOMPARE(heldBoth, fitTogether);
        QCOMPARE(restored, !loads && !fitTogether);
        const LoadedModel model = models.describe().value_or(LoadedModel());
        QCOMPARE(model.info.path, (loads ? next : old).file.info().path);
        QCOMPARE(model.capacity, loads ? 50 : 100);
    }

    void aModelLoadsAlthoughItsOwnContextNoLongerFits() {
        app_->settings.context()->set(vastContext);
        const ScarceMemory scarce;
        open(vastModel());
        QVERIFY(app_->models.isLoaded());
        VERIFY_MENTIONS(app_->models.problem(), "not enough memory");
        QVERIFY(!app_->settings.context()->isChosen());
    }

    void aContextThatCannotFitKeepsTheOldOne() {
        app_->settings.context()->set(200);
        open(vastModel());
        {
            const ScarceMemory scarce;
            app_->settings.context()->set(vastContext);
            settle();
        }
        VERIFY_MENTIONS(app_->models.problem(), "memory");
        QCOMPARE(app_->models.capacity(), 200);
        QCOMPARE(app_->settings.context()->integer(), 200);
        verifyChatWorks();
    }

    void contextAndComputeWaitForTheReply() {
        open(tinyModelFile());
        send("Hello");
        app_->settings.context()->set(100);
        app_->settings.setBlasOnly(true);
        WAIT_UNTIL(app_->models.capacity() == 100);
        settle();
        VERIFY_MENTIONS(noteOn(messages().last()), "limit of 8 tokens");
        VERIFY_MENTIONS(app_->models.compute(), "OpenBLAS");
        QCOMPARE(app_->chat.gauges()->usedTokens(), 0);
    }

    void theLastModelIsReopenedFromAnOddPath() {
        const QString link = home_->filePath("Модели/模型 #1 100%/é.GGUF");
        QVERIFY(QDir().mkpath(QFileInfo(link).path()));
        QVERIFY(QFile::link(saved(home_->filePath("blobs/5af571"), contentsOf(tinyModelFile())), link));
        app_->models.openUrl(QUrl::fromLocalFile(link));
        settle();
        QCOMPARE(app_->models.problem(), "");

        start();
        app_->models.reopenLast();
        verifyChatWorks();
    }

    void aModelThatCrashedIsNotReopened() {
        open(tinyModelFile());
        app_->models.open(tinyModelFile());
        const QByteArray atTheCrash = contentsOf(home_->filePath("settings.ini"));

        start();
        app_->models.reopenLast();
        QVERIFY2(app_->models.isLoading(), "Quitting while loading is no crash");

        app_ =
            std::make_unique<App>(saved(home_->filePath("crashed.ini"), atTheCrash), home_->filePath("other.sqlite"));
        app_->models.reopenLast();
        QVERIFY(!app_->models.isLoading());
        VERIFY_MENTIONS(app_->models.problem(), "closed unexpectedly while loading " + tinyModelFile());
    }

    void aMessageWaitsForALoadingModel() {
        app_->models.open(tinyModelFile());
        send("Hello");
        settle();
        QCOMPARE(messages().size(), 2);
        QVERIFY(!messages()[1].text().isEmpty());
        VERIFY_MENTIONS(statsOf(messages()[1]), "8 tokens · ");
        QVERIFY(app_->chat.gauges()->usedTokens() > 8);
    }

    void aMessageThatCannotBeSentIsKept() {
        send("Hello");
        QCOMPARE(app_->chat.unsentText(), "Hello");
        VERIFY_MENTIONS(app_->chat.problem(), "open a model first");

        open(tinyModelFile());
        app_->settings.chatTemplate()->setSource("{{ raise_exception('Refused') }}");
        send("Hello");
        app_->chat.setUnsentText("Typed since");
        settle();
        QCOMPARE(messages().first().text(), "Hello");
        QCOMPARE(app_->chat.unsentText(), "Typed since");
        VERIFY_MENTIONS(noteOn(messages().last()), "Refused");
    }

    void theSystemPromptIsSent() {
        open(tinyModelFile());
        verifyChatWorks();
        const int without = app_->chat.gauges()->usedTokens();
        values().setSystemPrompt(QString("Be brief. ").repeated(10));
        verifyChatWorks();
        QVERIFY(app_->chat.gauges()->usedTokens() > without + 10);
    }

    void whatIsForgottenIsMarked() {
        app_->settings.context()->set(256);
        values().setSystemPrompt("Be brief.");
        open(tinyModelFile());
        send("The key is under the mat.");
        settle();
        QCOMPARE(app_->chat.messages()->firstRemembered(), 0);
        const int pinned = app_->chat.gauges()->pinnedTokens();
        QVERIFY(pinned > 4 && pinned < app_->chat.gauges()->usedTokens());

        send(QString("one two three ").repeated(150));
        settle();
        QCOMPARE(app_->chat.messages()->firstRemembered(), 3);
        QCOMPARE(app_->chat.gauges()->usedTokens(), 256);
        QCOMPARE(app_->chat.gauges()->pinnedTokens(), pinned);

        send("Where is the key?");
        settle();
        QCOMPARE(app_->chat.messages()->firstRemembered(), 3);
        VERIFY_MENTIONS(noteOn(messages().last()), "limit of 8 tokens");
    }

    void aReplyKeepsLittleMoreOfItsPromptThanTheModelSaw() {
        app_->settings.context()->set(64);
        open(tinyModelFile());
        const QString question = QString::fromStdString(digits(20));
        for (int turn = 0; turn < 10; ++turn)
            send(question);
        settle();
        const QString kept = QString::fromUtf8(app_->chat.tokensOf(19)->prompt);
        QVERIFY(kept.startsWith("<|im_start|>user\n" + question));
        VERIFY_MENTIONS(kept, "which the model has forgotten");
        QVERIFY(kept.endsWith(question + "<|im_end|>\n<|im_start|>assistant\n"));
        QCOMPARE_LT(kept.count(question), 4);
    }

    void aSystemPromptThatCannotAllStaySaysSoOnce() {
        app_->settings.context()->set(64);
        values().setSystemPrompt(QString("Be brief. ").repeated(20));
        open(tinyModelFile());
        send("Hello");
        send("Again");
        settle();
        VERIFY_MENTIONS(noteOn(messages()[1]), "only its first 32 are kept");
        QVERIFY(!noteOn(messages()[3]).contains("system prompt"));
    }

    void aReplyOutlastsTheContextAndEndsAtItsLimit() {
        app_->settings.context()->set(64);
        values().replyLimit()->set(80);
        open(tinyModelFile());
        send("Hello");
        settle();
        VERIFY_MENTIONS(noteOn(messages().last()), "limit of 80 tokens");
        QCOMPARE(app_->chat.messages()->firstRemembered(), 2);
    }

    void aReplyThatLoopsEndsAndCanBeContinued() {
        app_->settings.context()->set(64);
        values().replyLimit()->reset();
        // This rewards a token for each time that it has come.
        values().frequencyPenalty()->set(-2);
        open(tinyModelFile());
        send("Hello");
        settle();
        VERIFY_MENTIONS(noteOn(messages().last()), "repeating itself");
        const int tokens = messages().last().details.tokens;
        QCOMPARE_LT(tokens, 2200);

        start();
        app_->chats.open(0);
        QCOMPARE(messages().size(), 2);
        VERIFY_MENTIONS(noteOn(messages().last()), "repeating itself");
        values().replyLimit()->set(3000);
        app_->chat.continueReply();
        settle();
        VERIFY_MENTIONS(noteOn(messages().last()), "limit of 3,000 tokens");
        QCOMPARE(messages().last().details.tokens, tokens + 3000);
    }

    void aContinuedReplyIsTheWholeReply() {
        SKIP_WITHOUT_REAL_MODEL();
        const ModelFile file(realModel());
        Engine engine(file, {.threads = 1});
        Session session(engine, {.context = 256});
        const auto write = [&](Message& reply, int tokens, const ChatOptions& options) {
            std::vector<Message> chat{{"user", "Count to ten."}};
            if (options.continuesLast)
                chat.push_back(reply);
            session.startChat(chat, {.sampling = {.temperature = 0}, .maxTokens = tokens, .ignoreEnd = true}, options);
            for (Step step; !step.stop;) {
                step = session.step();
                reply.content += step.text;
                reply.thinking += step.thinking;
            }
        };
        // The second template opens the thinking itself.
        for (const std::string source :
             {"",
              "{{ messages[0].content }}{% if add_generation_prompt %}<|im_start|><think>\nOne, two, thr{% endif %}"}) {
            Message whole{"assistant", ""};
            Message parts = whole;
            write(whole, 8, {.templateSource = source});
            write(parts, 4, {.templateSource = source});
            write(parts, 4, {.templateSource = source, .continuesLast = true});
            QCOMPARE(session.progress().readTokens, 1);
            QCOMPARE(whole.thinking.empty(), source.empty());
            QCOMPARE(parts.content, whole.content);
            QCOMPARE(parts.thinking, whole.thinking);

            Message answering{"assistant", "One, two,", "sum first"};
            write(answering, 2, {.templateSource = source, .continuesLast = true});
            QCOMPARE(answering.thinking, "sum first");
            QVERIFY(answering.content != "One, two,");
        }
    }

    void thinkingIsContinuedInOneBlock() {
        open(tinyModelFile());
        app_->settings.chatTemplate()->setSource("{{ messages[-1].content }}{{ '<think>' if add_generation_prompt }}");
        send("Hello");
        settle();
        const QString begun = messages()[1].thinking();
        QVERIFY(!begun.isEmpty());

        app_->settings.context()->set(300);
        app_->chat.continueReply();
        settle();
        QCOMPARE(messages().size(), 2);
        QVERIFY(messages()[1].thinking().startsWith(begun) && messages()[1].thinking() != begun);
        QCOMPARE(messages()[1].text(), "");
    }

    void eachModelKeepsItsTemplate() {
        TemplateSetting& setting = *app_->settings.chatTemplate();
        open(tinyModelFile());
        setting.setSource("{% if %}");
        QVERIFY(!setting.sourceProblem().isEmpty());
        setting.setVariables("[1]");
        VERIFY_MENTIONS(setting.variablesProblem(), "JSON object");
        setting.setSource("{{ raise_exception(reason) }}");
        setting.setVariables(R"({"reason": "Not today"})");
        QCOMPARE(setting.sourceProblem() + setting.variablesProblem(), "");

        open(tinyModelFolder());
        verifyChatWorks();
        open(tinyModelFile());
        send("Hello");
        settle();
        VERIFY_MENTIONS(noteOn(messages().last()), "Not today");
    }

    void theChatGoesOnAfterAnEarlyStop() {
        open(tinyModelFile());
        send("Hello");
        app_->chat.stop();
        QVERIFY(!app_->chat.isReplying());
        send("Again");
        settle();
        QCOMPARE(messages().size(), 4);
        QCOMPARE(messages()[1].text(), "");
        QCOMPARE(noteOn(messages()[1]), "Stopped.");
        VERIFY_MENTIONS(noteOn(messages()[3]), "limit of 8 tokens");
    }

    void noTokenReachesTheWrongChat() {
        open(tinyModelFile());
        verifyChatWorks();
        const QString expected = messages()[1].text();

        app_->chat.startNew();
        send("Something else");
        WAIT_UNTIL(!messages().last().text().isEmpty());
        verifyChatWorks();
        QCOMPARE(messages()[1].text(), expected);
    }

    void unloadingAndQuittingInMidReply() {
        open(tinyModelFile());
        send("Hello");
        app_->models.unload();
        settle();
        QVERIFY(!app_->models.isLoaded());
        QVERIFY(!messages().last().isPending());
        QCOMPARE(app_->chat.gauges()->usedTokens(), 0);

        open(tinyModelFile());
        send("Hello");
        app_->models.open(tinyModelFolder());
        start();
        open(tinyModelFile());
        verifyChatWorks();
    }

    void aModelThatIsCutInMidReplyCostsNoChatAndComesBack() {
        const ModelCopy words("llama");
        allowOnlyWords(words);
        const QString model = QString::fromStdString(words.path() / "model.safetensors");
        const QByteArray weights = contentsOf(model);
        open(model);
        send("Hello");
        settle();
        const QString first = messages()[1].text();
        values().replyLimit()->set(1'000'000);
        send("Go on");
        WAIT_UNTIL(!messages()[3].text().isEmpty());
        QVERIFY(QFile::resize(model, 100));
        settle();
        VERIFY_MENTIONS(noteOn(messages()[3]), model + " was cut short");
        const QString partial = messages()[3].text();

        values().replyLimit()->set(8);
        app_->chat.continueReply();
        settle();
        VERIFY_MENTIONS(noteOn(messages()[3]), "incomplete");
        QCOMPARE(messages()[3].text(), partial);

        saved(model, weights);
        app_->chat.continueReply();
        settle();
        VERIFY_MENTIONS(noteOn(messages()[3]), "limit of 8 tokens");
        start();
        app_->chats.open(0);
        QCOMPARE(messages()[1].text(), first);
        QVERIFY(messages()[3].text().startsWith(partial));
    }

    void theSpeedGaugeFollowsTheLatestSecond() {
        Gauges gauges;
        ReplyStats stats{.replyTokens = 1};
        for (const int rate : {100, 100, 100, 20, 20}) {
            stats.replyTokens += rate;
            stats.replySeconds += 1;
            gauges.showProgress(stats, {});
            QCOMPARE(gauges.tokensPerSecond(), rate);
        }
        gauges.showResult(stats);
        QCOMPARE(gauges.tokensPerSecond(), 68);
    }
};

QTEST_GUILESS_MAIN(InferenceTest)
#include "inference_test.moc"
