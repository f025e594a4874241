#include "app/scheduler/guest_model.h"
#include "app/scheduler/scheduler.h"
#include "tests/support/test_data.h"

#include <QTest>

#include <spdlog/spdlog.h>

using namespace parlor;
using namespace parlor::app;
using namespace parlor::test;
using namespace std::chrono_literals;

namespace {

constexpr auto patience = 120s;

std::filesystem::path tinyFolder() {
    return referenceData("models/llama");
}

std::filesystem::path tinyFile() {
    return tinyFolder() / "model.gguf";
}

/// Writes its letter in a log for each step, and a minus sign before it if it is abandoned.
class LetterTask final : public Task {
public:
    LetterTask(std::string& log, char letter, Priority priority, int steps)
        : Task(priority), log_(log), letter_(letter), steps_(steps) {}

    State step() override {
        if (waits)
            return State::Waiting;
        log_ += letter_;
        onStep();
        return --steps_ > 0 ? State::Going : State::Done;
    }

    bool isWanted() const override { return wanted; }
    bool outlivesModel() const override { return suitsAnyModel; }
    void abandon() override { log_ += {'-', letter_}; }

    std::function<void()> onStep = [] {};
    bool waits = false;
    bool wanted = true;
    bool suitsAnyModel = false;

private:
    std::string& log_;
    char letter_;
    int steps_;
};

} // namespace

class SchedulerTest : public QObject {
    Q_OBJECT

    std::uint64_t freeBytes_ = 0;
    std::string log_;
    std::unique_ptr<Scheduler> scheduler_;

    Models& models() const { return scheduler_->models(); }

    LetterTask& add(char letter, Priority priority, int steps = 1) {
        auto task = std::make_unique<LetterTask>(log_, letter, priority, steps);
        LetterTask& added = *task;
        scheduler_->add(std::move(task));
        return added;
    }

    /// What the tasks have logged since the last call, once there is nothing more to do.
    QString run() {
        while (scheduler_->turn()) {
        }
        return QString::fromStdString(std::exchange(log_, {}));
    }

    void load(const ModelSetup& setup) { models().load(ModelSource::open(tinyFile()), setup); }

    const LoadedModel& guest() {
        for (;; scheduler_->turn(patience))
            if (const RunningModel* model = models().guest(tinyFolder()))
                return model->describe();
    }

    std::weak_ptr<Session> keptApiSession() {
        const std::vector<Token> prompt{1, 2};
        const auto compare = [&](std::span<const Session* const> all) { return Session::compare(all, prompt, {}); };
        return models().main()->apiCaches().take({.compare = compare}, freeMemory).session;
    }

private slots:
    void initTestCase() { spdlog::set_level(spdlog::level::err); }

    void init() {
        freeBytes_ = UINT64_MAX;
        log_.clear();
        scheduler_ = std::make_unique<Scheduler>([this] { return freeBytes_; });
        models().setThreads({1, 1});
    }

    void cleanup() { scheduler_.reset(); }

    void tasksRunByPriorityAndThenInTheOrderThatTheyCame() {
        add('t', Priority::Trial);
        add('a', Priority::Api, 2);
        add('b', Priority::Api, 2);
        add('u', Priority::User, 2);
        QCOMPARE(run(), "uuaabbt");
    }

    void aMoreUrgentTaskTakesOverBetweenTwoSteps() {
        add('a', Priority::Api, 3);
        scheduler_->turn();
        scheduler_->post([this] { add('u', Priority::User, 2); });
        QCOMPARE(run(), "auuaa");
    }

    void aWaitingTaskHoldsBackOnlyItsOwnPriority() {
        LetterTask& waiting = add('a', Priority::Api);
        waiting.waits = true;
        add('b', Priority::Api);
        add('s', Priority::Saving);
        QCOMPARE(run(), "s");
        waiting.waits = false;
        QCOMPARE(run(), "ab");
    }

    void anUnwantedTaskGoesBeforeItsTurn() {
        add('a', Priority::Api, 2);
        add('b', Priority::Api).wanted = false;
        QCOMPARE(run(), "-baa");
    }

    void onlyAnInterruptionCutsAStepShort() {
        QList<bool> wasCut;
        add('r', Priority::ReadingAhead, 3).onStep = [&] {
            const std::stop_token stop = scheduler_->interruption();
            if (wasCut.size() == 1)
                scheduler_->interrupt([] {});
            else
                scheduler_->post([] {});
            wasCut << stop.stop_requested();
        };
        run();
        QCOMPARE(wasCut, (QList{false, true, false}));
    }

    void aCallFromAnotherThreadEndsTheWait() {
        std::thread::id caller;
        const std::jthread other([&] {
            std::this_thread::sleep_for(20ms);
            scheduler_->post([&] { caller = std::this_thread::get_id(); });
        });
        const auto deadline = std::chrono::steady_clock::now() + patience;
        while (!scheduler_->turn(patience)) {
        }
        QVERIFY(caller == std::this_thread::get_id());
        QVERIFY(std::chrono::steady_clock::now() < deadline);
    }

    void aTaskThatThrowsEndsAloneUnlessTheModelsFileHasChanged() {
        load({});
        add('a', Priority::Api, 5).onStep = [] { throw Error("Refused."); };
        add('b', Priority::Api);
        QCOMPARE(run(), "ab");
        QVERIFY(!models().isAsleep());

        add('a', Priority::Api, 5).onStep = [] { throw FileChanged("Changed."); };
        add('b', Priority::Api);
        QCOMPARE(run(), "a-b");
        QVERIFY(models().isAsleep());
    }

    void everyChangeOfModelFirstEndsItsUsers_data() {
        QTest::addColumn<QString>("change");
        for (const char* change : {"load", "resize", "sleep", "unload"})
            QTest::newRow(change) << change;
    }

    void everyChangeOfModelFirstEndsItsUsers() {
        QFETCH(QString, change);
        load({.context = 100});
        guest();
        const std::weak_ptr<Session> apiSession = keptApiSession();
        add('u', Priority::User);
        add('a', Priority::Api);
        add('b', Priority::Api).suitsAnyModel = true;
        if (change == "load")
            load({});
        else if (change == "resize")
            models().resize(50);
        else if (change == "sleep")
            models().sleep();
        else
            models().unload();
        QCOMPARE(run(), "-u-ab");
        QVERIFY(apiSession.expired());
        QVERIFY(!models().hasGuest());
        QCOMPARE(models().mainName(), change == "unload" ? "" : "model");
    }

    void aChatThatIsShortOfMemoryEndsTheApisWorkAlone() {
        load({.context = 100});
        guest();
        const std::weak_ptr<Session> apiSession = keptApiSession();
        add('u', Priority::User);
        add('a', Priority::Api);
        freeBytes_ = 0;
        QVERIFY(models().caches()->open(1));
        QCOMPARE(run(), "-au");
        QVERIFY(apiSession.expired());
        QVERIFY(!models().hasGuest());
    }

    void idleCachesGiveWayToAGuestThatWouldFitWithoutThem() {
        load({.context = 100});
        const std::weak_ptr<Session> apiSession = keptApiSession();
        const auto loadGuest = [&] { guest(); };
        freeBytes_ = 0;
        VERIFY_CONTAINS(errorFrom(loadGuest), "of memory");
        QVERIFY(!apiSession.expired());

        freeBytes_ = MemoryPlan(ModelFile(tinyFolder())).whole(0).withHeadroom() - 1;
        // The probe does not see the memory come back.
        VERIFY_CONTAINS(errorFrom(loadGuest), "of memory");
        QVERIFY(apiSession.expired());
    }

    void theFirstChatAfterALoadAlsoTakesTheGuestsMemory() {
        load({.context = 100});
        guest();
        freeBytes_ = 0;
        QVERIFY(models().caches()->open(1));
        QVERIFY(!models().hasGuest());
    }

    void aGuestHasItsOwnContextAndNotTheMainModels() {
        load({.context = 100});
        QCOMPARE(guest().capacity, ModelFile(tinyFolder()).info().defaultContext);
        QCOMPARE_NE(guest().capacity, 100);

        models().dropGuest();
        models().setGuestSetup({{.context = 200}, {{tinyFile(), 100}}});
        QCOMPARE(guest().capacity, 200);

        models().dropGuest();
        models().setGuestSetup({{.context = 200}, {{tinyFile(), 100}, {tinyFolder(), 300}}});
        QCOMPARE(guest().capacity, 300);
    }

    void aGuestThatDoesNotFitIsRefusedAndCostsNoModel() {
        load({});
        freeBytes_ = 0;
        QVERIFY_THROWS_EXCEPTION(NoRoomForGuest, guest());
        QVERIFY(!models().hasGuest() && models().main() != nullptr);
    }

    void aStrictSetupIsObeyedOrRefused() {
        const int trained = ModelFile(tinyFile()).info().trainedContext;
        load({.context = 2 * trained, .draft = "gone.gguf"});
        QCOMPARE(models().wake().describe().capacity, trained);
        VERIFY_CONTAINS(models().wake().describe().draftProblem, "gone.gguf");

        load({.context = 2 * trained, .isStrict = true});
        VERIFY_CONTAINS(errorFrom([&] { load({.draft = "gone.gguf", .isStrict = true}); }), "gone.gguf");
        QCOMPARE(models().wake().describe().capacity, 2 * trained);
    }

    void theModelSleepsOnlyOnceNoTaskIsLeft() {
        load({.context = 100});
        scheduler_->setPolicy({.sleepAfter = 1ms});
        LetterTask& waiting = add('a', Priority::Api);
        waiting.waits = true;
        for (int turn = 0; turn < 3; ++turn)
            scheduler_->turn(5ms);
        QVERIFY(!models().isAsleep());

        waiting.waits = false;
        for (int turn = 0; turn < 3; ++turn)
            scheduler_->turn(5ms);
        QVERIFY(models().isAsleep());
        QCOMPARE(models().wake().describe().capacity, 100);
    }
};

QTEST_APPLESS_MAIN(SchedulerTest)
#include "scheduler_test.moc"
