#include "engine/base/cpu.h"
#include "engine/base/system/cores.h"
#include "engine/base/system/memory.h"
#include "engine/base/thread_pool.h"

#include <QTest>

#include <algorithm>

using namespace parlor;
using namespace std::chrono_literals;

namespace {

/// MinGW's std::latch can miss its wake-up.
void awaitZero(const std::atomic<int>& count) {
    while (count > 0)
        std::this_thread::yield();
}

} // namespace

class BaseTest : public QObject {
    Q_OBJECT

private slots:
    void poolRunsEveryTaskOnce_data() {
        QTest::addColumn<int>("threads");
        QTest::newRow("one thread") << 1;
        QTest::newRow("two") << 2;
        QTest::newRow("more than there are cores") << logicalCores() + 5;
    }
    void poolRunsEveryTaskOnce() {
        QFETCH(int, threads);
        ThreadPool pool(threads);
        std::vector<std::thread::id> owners(pool.size());
        owners[0] = std::this_thread::get_id();
        std::atomic<bool> workerWasShared = false;
        for (std::size_t job = 0; job < 20'000; ++job) {
            std::vector<int> runs(job % 1000 == 0 ? 10'007 : job % 13);
            pool.forEach(runs.size(), [&](std::size_t index, std::size_t worker) {
                ++runs.at(index);
                const auto owner = std::exchange(owners.at(worker), std::this_thread::get_id());
                if (owner != std::thread::id() && owner != owners[worker])
                    workerWasShared = true;
            });
            QVERIFY(std::ranges::all_of(runs, [](int count) { return count == 1; }));
        }
        QVERIFY(!workerWasShared);
    }

    void othersTakeOverFromABusyWorker() {
        ThreadPool pool(3);
        for (const std::size_t slow : {0, 10, 29}) {
            std::atomic<int> others = 29;
            std::atomic<bool> slowHasEnded = false;
            pool.forEach(30, [&](std::size_t index, std::size_t /*worker*/) {
                if (index != slow) {
                    --others;
                    return;
                }
                awaitZero(others);
                std::this_thread::sleep_for(5ms); // Until the caller has stopped spinning.
                slowHasEnded = true;
            });
            QVERIFY(slowHasEnded);
        }
    }

    void sleepingWorkersAllWake() {
        ThreadPool pool(4);
        for (int job = 0; job < 20; ++job) {
            std::this_thread::sleep_for(job * 200us);
            std::atomic<int> absent = 4;
            std::vector<int> tasksOfWorker(4);
            pool.forEach(4, [&](std::size_t /*index*/, std::size_t worker) {
                ++tasksOfWorker.at(worker);
                --absent;
                awaitZero(absent);
            });
            QCOMPARE(tasksOfWorker, std::vector(4, 1));
        }
    }

    void poolSizeStaysInItsLimits() {
        QCOMPARE(ThreadPool(0).size(), 1U);
        QCOMPARE(ThreadPool(-3).size(), 1U);
        QCOMPARE(ThreadPool(100'000).size(), std::size_t{ThreadPool::maxThreads});
    }

    void bytesAreDescribedInTheirNearestUnit() {
        const auto described = [](std::uint64_t bytes) { return QString::fromStdString(describeBytes(bytes)); };
        QCOMPARE(described(999), "999 bytes");
        QCOMPARE(described(999'900), "1 MB");
        QCOMPARE(described(269'060'552), "269 MB");
        QCOMPARE(described(999'900'000), "1.0 GB");
    }
};

QTEST_GUILESS_MAIN(BaseTest)
#include "base_test.moc"
