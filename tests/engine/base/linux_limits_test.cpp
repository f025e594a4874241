#include "engine/base/system/linux/control_groups.h"
#include "tests/support/test_data.h"

#include <QTemporaryDir>
#include <QTest>

#include <numeric>

using namespace parlor;
using namespace parlor::test;

class LinuxLimitsTest : public QObject {
    Q_OBJECT

private slots:
    void pageCacheCountsAsFreeMemory() {
        const QTemporaryDir folder;
        const std::filesystem::path root = folder.path().toStdString();
        writeFile(root / "proc/meminfo", "MemTotal: 8000 kB\nMemFree: 10 kB\nMemAvailable: 7000 kB\nCached: 6990 kB\n");
        QCOMPARE(freeMemoryUnder(root), 7000U * 1024);

        // A container whose limit is on the group above this process's, and is all but used up by the page cache.
        writeFile(root / "proc/self/cgroup", "0::/box/app\n");
        writeFile(root / "sys/fs/cgroup/box/app/memory.max", "max\n");
        writeFile(root / "sys/fs/cgroup/box/memory.max", "4000000\n");
        writeFile(root / "sys/fs/cgroup/box/memory.current", "3999000\n");
        writeFile(root / "sys/fs/cgroup/box/memory.stat", "anon 1000000\nfile 2999000\n");
        QCOMPARE(freeMemoryUnder(root), 3'000'000U);
    }

    void threadTrialsRespectCoresAffinityAndQuota() {
        const QTemporaryDir folder;
        const std::filesystem::path root = folder.path().toStdString();
        // Six cores with two hyperthreads each, then eight efficiency cores.
        std::vector<int> cpus(20);
        std::iota(cpus.begin(), cpus.end(), 0);
        for (const int cpu : cpus)
            writeFile(root / ("sys/devices/system/cpu/cpu" + std::to_string(cpu)) / "topology/thread_siblings_list",
                      cpu < 12 ? std::to_string(cpu & ~1) + "-" + std::to_string(cpu | 1) : std::to_string(cpu));
        writeFile(root / "sys/devices/cpu_atom/cpus", "12,13-19\n");
        const auto counts = [&](std::span<const int> allowed) { return threadCounts(coreCounts(allowed, root), 96); };
        QCOMPARE(counts(cpus), (std::vector{6, 7, 14, 20}));
        QCOMPARE(counts(std::span(cpus).first(4)), (std::vector{1, 2, 4}));
        QCOMPARE(counts(std::span(cpus).last(4)), (std::vector{2, 4}));

        writeFile(root / "proc/self/cgroup", "0::/box/app\n");
        writeFile(root / "sys/fs/cgroup/box/app/cpu.max", "max 100000\n");
        writeFile(root / "sys/fs/cgroup/box/cpu.max", "350000 100000\n");
        QCOMPARE(counts(cpus), (std::vector{2, 4}));
    }
};

QTEST_GUILESS_MAIN(LinuxLimitsTest)
#include "linux_limits_test.moc"
