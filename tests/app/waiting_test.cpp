#include "app/composer/forecast.h"
#include "app/server/work/dispatcher.h"
#include "app/system/power.h"
#include "tests/app/chat_fixture.h"
#include "tests/app/stepped_window.h"

#include <QDir>
#include <QSignalSpy>

using namespace parlor;
using namespace parlor::app;
using namespace parlor::test;

namespace {

QString longText(int words, int seed = 0) {
    QString text;
    for (int word = 0; word < words; ++word)
        text += QString::number((word + seed) * 7919 % 997) + u' ';
    return text;
}

ReplyRequest asking(const QString& text, qint64 chatId) {
    return {.messages = {{"user", text.toStdString()}},
            .options = {.sampling = {.temperature = 0}, .maxTokens = 8, .ignoreEnd = true},
            .chatId = chatId};
}

ReplyStats statsOf(EngineThread& engine, const ReplyRequest& request) {
    const QFuture<ReplyResult> result = engine.reply(request).result;
    return QTest::qWaitFor([&] { return result.isFinished(); }, patienceMs) ? result.result().stats : ReplyStats();
}

/// Has an interruption arrive just as each step of the background work begins.
class Interrupter final : public Task {
public:
    explicit Interrupter(Scheduler& scheduler) : Task(Priority::Api), scheduler_(scheduler) {}

    State step() override {
        scheduler_.interrupt([] {});
        return State::Waiting;
    }

private:
    Scheduler& scheduler_;
};

} // namespace

class WaitingTest : public QObject, ChatFixture {
    Q_OBJECT

    QFileInfoList cacheFiles() const { return QDir(home_->filePath("cache/chats")).entryInfoList(QDir::Files); }

    void restart(const QString& folder = "cache") {
        start();
        app_->engine.setFolder(home_->filePath(folder));
        connect(&app_->engine, &EngineThread::token,
                [this](RequestId /*id*/, const TokenEvent& event) { readTokens_ = event.stats.readTokens; });
        open(tinyModelFile());
    }

    /// The tokens that the last reply had to read.
    int tokensRead() {
        settle();
        return readTokens_;
    }

    /// A folder of power supplies.
    QString supplies(const QByteArray& status, const QByteArray& scope = "System") const {
        saved(home_->filePath("power/AC/type"), "Mains\n");
        saved(home_->filePath("power/BAT0/type"), "Battery\n");
        saved(home_->filePath("power/BAT0/scope"), scope + '\n');
        saved(home_->filePath("power/BAT0/status"), status + '\n');
        return home_->filePath("power");
    }

    int readTokens_ = 0;

private slots:
    void init() {
        startAfresh();
        app_->settings.context()->set(2048);
        app_->settings.speed()->setReadAhead(SpeedSettings::Always);
        restart();
    }
    void cleanupTestCase() { app_.reset(); }

    void aSwitchAndARestartReadOnlyTheNewMessage() {
        const QString dated =
            "{{ strftime_now('%F %T') }}{% for m in messages %}<|im_start|>{{ m.content }}{% endfor %}";
        app_->settings.chatTemplate()->setSource(dated + "{{ '<|im_start|>' if add_generation_prompt }}");
        send(longText(100));
        QCOMPARE_GT(tokensRead(), 300);
        const ChatId first = app_->chat.id();
        app_->chat.startNew();
        send(longText(100, 1));
        settle();

        app_->chat.open(first);
        WAIT_UNTIL(app_->chat.gauges()->usedTokens() > 300 && cacheFiles().size() == 2);
        send("More");
        QCOMPARE_LT(tokensRead(), 40);

        // The template prints the second, which stands for the next day.
        const qint64 second = QDateTime::currentSecsSinceEpoch();
        WAIT_UNTIL(QDateTime::currentSecsSinceEpoch() > second);
        restart();
        app_->chat.open(first);
        send("More");
        QCOMPARE_LT(tokensRead(), 40);
        if (!isWindows())
            QCOMPARE(QFileInfo(home_->filePath("cache/chats")).permissions() & 0x77, 0);
    }

    void aChatFromAnotherDayIsReadAgainWhenItIsOpened() {
        const QString turns = "{% for m in messages %}<|im_start|>{{ m.content }}{% endfor %}"
                              "{{ '<|im_start|>' if add_generation_prompt }}";
        // The two templates stand for one that prints the date, on two days.
        app_->settings.chatTemplate()->setSource("Monday" + turns);
        send(longText(100));
        QCOMPARE_GT(tokensRead(), 300);
        const ChatId id = app_->chat.id();
        app_->settings.chatTemplate()->setSource("Tuesday" + turns);
        restart();

        const Forecast forecast(app_->chat, app_->engine, app_->models, app_->settings);
        QList<int> unread;
        connect(&app_->engine, &EngineThread::outlookChanged, &forecast,
                [&](Outlook outlook) { unread << outlook.unreadTokens; });
        app_->chat.open(id);
        WAIT_UNTIL(!unread.isEmpty() && unread.last() < 40);
        QCOMPARE_GT(unread.first(), 300);
        send("More");
        QCOMPARE_LT(tokensRead(), 40);
    }

    void ofAMessageBeyondTheContextOnlyWhatIsRememberedIsRead() {
        app_->settings.context()->set(256);
        values().setSystemPrompt("Be brief.");
        settle();
        send("The start. " + longText(5000) + "The end.");
        QCOMPARE(tokensRead(), 256);
        const QByteArray prompt = app_->chat.tokensOf(1)->prompt;
        QVERIFY2(prompt.contains("Be brief.") && prompt.contains("The end.") && !prompt.contains("The start."), prompt);
        QCOMPARE(app_->chat.messages()->firstRemembered(), 1);
        send("More");
        QCOMPARE_LT(tokensRead(), 40);

        // The end of a shorter version, and of one that later messages follow, fill the context as well.
        app_->chat.edit(0, "The start. " + longText(4950) + "A new end.");
        settle();
        QCOMPARE_GT(app_->chat.tokensOf(1)->prompt.size(), prompt.size() * 3 / 4);
        values().setSystemPrompt("Be kind.");
        send("More");
        settle();
        QVERIFY(app_->chat.tokensOf(3)->prompt.contains("A new end."));
    }

    void viewingAChatWithAnotherModelKeepsItsCache() {
        QCOMPARE_GT(statsOf(app_->engine, asking(longText(100), 7)).readTokens, 300);
        open(tinyModelFolder());
        app_->engine.showChat(7);
        QCOMPARE_GT(statsOf(app_->engine, asking(longText(100), 7)).readTokens, 300);
        open(tinyModelFile());
        QCOMPARE(statsOf(app_->engine, asking(longText(100), 7)).readTokens, 1);
    }

    void deletingAChatDeletesItsCache() {
        send("Hello");
        WAIT_UNTIL(cacheFiles().size() == 1 && app_->chats.rowCount() == 1);
        app_->chats.remove(0);
        WAIT_UNTIL(cacheFiles().isEmpty());
        restart();
        QVERIFY(cacheFiles().isEmpty());
    }

    void theCachesUsedLongestAgoMakeRoom() {
        statsOf(app_->engine, asking(longText(100), 1));
        restart();
        const qint64 size = cacheFiles().value(0).size();
        app_->engine.setPreferences({.cacheLimit = static_cast<std::uint64_t>(size * 5 / 2)});
        for (const qint64 chat : {2, 1, 3}) {
            QTest::qWait(isWindows() ? 1100 : 20); // Files' times are coarse.
            statsOf(app_->engine, asking(longText(100), chat));
            open(tinyModelFile());
        }
        QCOMPARE(cacheFiles().size(), 2);
        QVERIFY(cacheFiles()[0].fileName().startsWith("1-") && cacheFiles()[1].fileName().startsWith("3-"));

        app_->settings.speed()->cacheLimit()->set(0);
        WAIT_UNTIL(cacheFiles().isEmpty());
    }

    void aCacheThatCannotBeWrittenCostsNoChat() {
        saved(home_->filePath("not a folder"), "x");
        restart("not a folder");
        send(longText(100));
        send("More");
        QCOMPARE_LT(tokensRead(), 40);
        const ChatId chat = app_->chat.id();
        restart();
        app_->chat.open(chat);
        QCOMPARE(messages().size(), 4);
        send("More");
        QCOMPARE_GT(tokensRead(), 300);
    }

    void readsAheadUnlessOnBattery_data() {
        QTest::addColumn<QByteArray>("status");
        QTest::addColumn<bool>("always");
        QTest::addColumn<bool>("reads");
        QTest::newRow("charging") << QByteArray("Charging") << false << true;
        QTest::newRow("on battery") << QByteArray("Discharging") << false << false;
        QTest::newRow("always") << QByteArray("Discharging") << true << true;
    }

    void readsAheadUnlessOnBattery() {
        SKIP_ON_WINDOWS("no battery can be mocked");
        QFETCH(QByteArray, status);
        QFETCH(bool, always);
        QFETCH(bool, reads);
        QVERIFY(!isOnBattery(supplies("Discharging", "Device")));
        EngineThread& engine = app_->engine;
        engine.setPreferences({.readAheadOnBattery = always, .powerSupplies = supplies(status)});
        Outlook outlook;
        const QObject listener;
        connect(&engine, &EngineThread::outlookChanged, &listener, [&](Outlook latest) { outlook = latest; });

        // What is read for the chat with no id passes to the one that it becomes.
        const ReplyRequest request = asking(longText(200), 5);
        engine.readAhead({0, request.messages, request.chat});
        WAIT_UNTIL(outlook.promptTokens > 600 && (!reads || outlook.unreadTokens < 20));
        if (!reads)
            QTest::qWait(100);
        QCOMPARE(outlook.unreadTokens == outlook.promptTokens, !reads);
        QCOMPARE(statsOf(engine, request).readTokens, outlook.unreadTokens);
    }

    void lookingAtAnotherBranchKeepsTheCache_data() {
        QTest::addColumn<bool>("reads");
        QTest::newRow("reading ahead") << true;
        QTest::newRow("not reading ahead") << false;
    }

    void lookingAtAnotherBranchKeepsTheCache() {
        QFETCH(bool, reads);
        app_->engine.setPreferences({.readAhead = reads, .readAheadOnBattery = true});
        Chat& chat = app_->chat;
        send(longText(100));
        settle();
        chat.edit(0, longText(100, 1));
        settle();
        const Forecast forecast(chat, app_->engine, app_->models, app_->settings);
        Outlook outlook;
        connect(&app_->engine, &EngineThread::outlookChanged, &forecast, [&](Outlook latest) { outlook = latest; });
        chat.setUnsentText("More");

        chat.stepBranch(0, -1);
        WAIT_UNTIL(outlook.unreadTokens > 300);
        outlook = {};
        chat.stepBranch(0, 1);
        WAIT_UNTIL(outlook.promptTokens > 0);
        chat.send();
        QCOMPARE_LT(tokensRead(), 40);

        chat.stepBranch(0, -1);
        outlook = {};
        chat.setUnsentText("On this one");
        WAIT_UNTIL(outlook.promptTokens > 0 && (outlook.unreadTokens < 20) == reads);
    }

    void aStaleCacheIsDeleted() {
        statsOf(app_->engine, asking("Hello", 7));
        app_->settings.context()->set(1024);
        settle();
        QCOMPARE(cacheFiles().size(), 1);
        app_->engine.showChat(7);
        WAIT_UNTIL(cacheFiles().isEmpty());
    }

    void aSleepingModelKeepsItsCapacityOrTakesANewOne() {
        Models models(freeMemory, {});
        models.load(ModelSource::open(tinyModelFile().toStdString()), {.context = 512});
        models.sleep();
        models.resize(256);
        models.sleep();
        QCOMPARE(models.wake().describe().capacity, 256);
    }

    void theMostUrgentWorkRunsFirst() {
        SteppedWindow window;
        WindowTasks& tasks = window.tasks;
        tasks.setPreferences({.readAheadOnBattery = true});
        tasks.load(1, {tinyModelFile().toStdString(), {.context = 2048}});
        QList<RequestId> order; // 0 for reading ahead, and 2 for the API.
        const auto note = [&](RequestId id) {
            if (order.isEmpty() || order.last() != id)
                order << id;
        };
        const ReplyRequest hello = asking("Hello", 9);
        parlor::server::Request request;
        request.messages = hello.messages;
        request.reply = hello.options;
        parlor::server::Dispatcher dispatcher(window.scheduler);
        const auto ticket = std::make_shared<parlor::server::Ticket>(request, "");
        const auto noteApi = [&] {
            if (!order.contains(2) && ticket->take({}).isDone)
                note(2);
        };
        int unread = INT_MAX;
        connect(&tasks, &WindowTasks::outlookChanged, [&](Outlook outlook) {
            if (order.isEmpty()) {
                dispatcher.submit(ticket);
                tasks.reply(3, hello);
            }
            noteApi();
            note(0);
            unread = outlook.unreadTokens;
        });
        connect(&tasks, &WindowTasks::token, [&](RequestId id) {
            noteApi();
            note(id);
        });
        tasks.readAhead({4, asking(longText(200), 4).messages});
        WAIT_UNTIL(unread < 20);
        QCOMPARE(order, (QList<RequestId>{0, 3, 2, 0}));
    }

    void readingAheadYieldsInMidStep() {
        SteppedWindow window;
        WindowTasks& tasks = window.tasks;
        tasks.setPreferences({.readAheadOnBattery = true});
        tasks.load(1, {tinyModelFile().toStdString(), {.context = 2048}});
        Outlook outlook;
        connect(&tasks, &WindowTasks::outlookChanged, [&](Outlook latest) { outlook = latest; });
        window.scheduler.add(std::make_unique<Interrupter>(window.scheduler));
        tasks.readAhead({4, asking(longText(200), 4).messages});
        WAIT_UNTIL(outlook.promptTokens > 0);
        QTest::qWait(100);
        QCOMPARE(outlook.unreadTokens, outlook.promptTokens);
        window.scheduler.abandon([](const Task& task) { return task.priority() == Priority::Api; });
        WAIT_UNTIL(outlook.unreadTokens < 20);
    }

    void anIdleModelSleepsAndWakesWithItsCache() {
        send(longText(100));
        settle();
        app_->engine.setPreferences({.sleepAfter = std::chrono::milliseconds(10)});
        WAIT_UNTIL(app_->models.property("asleep").toBool());
        app_->engine.setPreferences({});
        send("More");
        QCOMPARE_LT(tokensRead(), 40);
        QCOMPARE(messages().last().state, ReplyState::Limit);
        QVERIFY(!app_->models.property("asleep").toBool());
    }

    void aDraftModelIsKeptWithItsModelAndABadOneIsNamed() {
        SpeedSettings& speed = *app_->settings.speed();
        speed.setDraftModel(tinyModelFolder());
        settle();
        VERIFY_MENTIONS(app_->models.costOf(2048), "draft model");
        restart();
        VERIFY_MENTIONS(app_->models.costOf(2048), "draft model");

        app_->settings.speed()->setDraftModel(home_->filePath("gone.gguf"));
        send("Hello");
        settle();
        VERIFY_MENTIONS(app_->models.draftProblem(), "gone.gguf");
        QCOMPARE(messages().last().state, ReplyState::Limit);
        QVERIFY(!app_->models.costOf(2048).contains("draft model"));
    }

    void anEightBitCacheCostsLessAndIsNotTakenForTheOther() {
        const QString cost = app_->models.costOf(2048);
        statsOf(app_->engine, asking(longText(100), 7));
        app_->settings.speed()->setSmallCache(true);
        settle();
        QVERIFY(app_->models.costOf(2048) != cost);
        QCOMPARE_GT(statsOf(app_->engine, asking(longText(100), 7)).readTokens, 300);
        restart();
        QCOMPARE(statsOf(app_->engine, asking(longText(100), 7)).readTokens, 1);
    }

    void trialsRunOffBatteryOrOnRequestAndAreKept() {
        SKIP_ON_WINDOWS("no battery can be mocked");
        app_->settings.threads()->set(1);
        app_->engine.setPreferences({.powerSupplies = supplies("Discharging")});
        app_->models.speeds()->forgetLoadedModel();
        QTest::qWait(1300);
        QVERIFY(app_->models.speeds()->trials().isEmpty());

        app_->models.measureAgain();
        WAIT_UNTIL(app_->models.speeds()->missingTrials().empty());
        QCOMPARE_GE(app_->models.speeds()->trials().size(), std::ssize(threadChoices()));
        const double seconds = app_->models.speeds()->secondsToRead(1000);
        QCOMPARE_GT(seconds, 0.0);
        restart();
        QCOMPARE(app_->models.speeds()->secondsToRead(1000), seconds);
    }

    void aModelThatRunsFromTheDiskIsTriedOnlyOnRequest() {
        Speeds speeds;
        QVERIFY(speeds.missingTrials(true).empty());
        LoadedModel model;
        model.info.runsFromDisk = true;
        speeds.setModel(model);
        QVERIFY(speeds.missingTrials().empty());
        QVERIFY(!speeds.missingTrials(true).empty());
    }

    void speedsChooseThreadsAndPredict() {
        SpeedRecord record;
        const std::vector choices{2, 4, 8};
        for (const auto& [threads, reading, writing] : {std::tuple(2, 100, 10.0), {4, 190, 15.0}, {8, 250, 15.2}}) {
            QCOMPARE(record.fastest(choices, 4), (Threads{4, 4}));
            record.add({Measurement::ReadingTrial, threads, 64, 0, 64.0 / reading});
            record.add({Measurement::WritingTrial, threads, 1, 0, 1 / writing});
        }
        QCOMPARE(record.fastest(choices, 2), (Threads{8, 4}));

        // A token takes 4 ms, and 1 µs more for each before it.
        const auto truth = [](int tokens, int depth) { return tokens * (4e-3 + 1e-6 * (depth + tokens / 2.0)); };
        for (const Trial& trial : record.missingTrials(choices, {8, 4}))
            record.add({Measurement::ReadingTrial, 8, trial.tokens, trial.depth, truth(trial.tokens, trial.depth)});
        for (const auto& [tokens, depth] : {std::pair(500, 0), {4000, 0}, {500, 6000}})
            QCOMPARE_LT(std::abs(record.secondsToRead(8, tokens, depth, 8192) / truth(tokens, depth) - 1), 0.01);
        QCOMPARE_LT(std::abs(record.secondsToRead(8, 100, 90'000, 1000) / 0.5 - 1), 0.01);
    }

    void trialsOnABusyMachineChooseNothing() {
        SpeedRecord record;
        record.add({Measurement::WritingTrial, 1, 1, 0, 0.1});
        record.add({.kind = Measurement::WritingTrial, .threads = 2, .tokens = 1, .seconds = 0.2, .wasCrowded = true});
        QCOMPARE(record.fastest({1, 2}, 2).writing, 2);
        const std::size_t missing = record.missingTrials({1, 2}, {2, 2}).size();
        QCOMPARE_GT(SpeedRecord::fromJson(record.toJson()).missingTrials({1, 2}, {2, 2}).size(), missing);
        record.add({Measurement::WritingTrial, 2, 1, 0, 0.2});
        QCOMPARE(record.fastest({1, 2}, 2).writing, 1);
    }

    void aModelsSpeedIsScaledFromThoseThatHaveRun() {
        Speeds speeds;
        QCOMPARE(speeds.expectedTokensPerSecond("/other", 4e9), 0);
        LoadedModel model;
        model.info.path = "/known";
        model.info.activeBytes = 1'000'000'000;
        speeds.setModel(model);
        speeds.add({Measurement::Writing, 2, 100, 0, 5, "/known"});
        QCOMPARE(speeds.expectedTokensPerSecond("/known", 2e9), 20);
        QCOMPARE(speeds.expectedTokensPerSecond("/other", 4e9), 5);
    }
};

QTEST_GUILESS_MAIN(WaitingTest)
#include "waiting_test.moc"
