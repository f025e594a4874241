#include "engine/base/memory_need.h"
#include "engine/cluster/checksum.h"
#include "engine/cluster/shares.h"
#include "tests/support/test_data.h"

#include <QTemporaryDir>
#include <QTest>

#include <fstream>

using namespace parlor;

namespace {

using Hosts = std::vector<std::string>;

constexpr std::uint64_t gigabyte = 1'000'000'000;

/// `free` is beyond the headroom.
std::vector<std::size_t> layerCounts(const cluster::Weights& weights, const Hosts& hosts,
                                     const std::vector<std::uint64_t>& free) {
    std::vector<cluster::Share> shares = cluster::ranksFor(hosts);
    for (std::size_t rank = 0; rank < shares.size(); ++rank)
        shares[rank].freeBytes = free.at(rank) + MemoryNeed::headroom;
    cluster::shareOut(weights, shares);
    std::vector<std::size_t> counts(shares.size());
    std::ranges::transform(shares, counts.begin(), [](const cluster::Share& share) { return share.layers.size(); });
    return counts;
}

} // namespace

class SharesTest : public QObject {
    Q_OBJECT

private slots:
    void aLargeFileIsReadForItsChecksumOnlyUntilItChanges() {
        const QTemporaryDir folder;
        qputenv("XDG_CACHE_HOME", folder.path().toUtf8());
        const std::filesystem::path path = folder.filePath("weights").toStdString();
        constexpr std::size_t size = 70'000'000;
        test::writeFile(path, "");
        resize_file(path, size);
        std::size_t bytesRead = 0;
        const auto sum = [&] {
            return cluster::checksumOf(MappedFile(path), [&](std::size_t bytes) { bytesRead += bytes; });
        };
        const std::uint64_t sound = sum();
        QCOMPARE(sum(), sound);
        QCOMPARE(bytesRead, size);

        const auto modified = last_write_time(path);
        std::fstream(path).seekp(size / 3).put('x');
        last_write_time(path, modified);
        QCOMPARE_NE(sum(), sound);
    }

    void judgesAShareByItsQuantisedSize() {
        cluster::Weights weights{.layers = {100 * gigabyte}, .cacheOwners = {0}};
        std::vector<cluster::Share> shares{{.host = "localhost", .freeBytes = 60 * gigabyte}};
        cluster::shareOut(weights, shares);
        QVERIFY(!shares[0].fits);
        weights.shrinkage = 0.5;
        cluster::shareOut(weights, shares);
        QVERIFY(shares[0].fits && shares[0].fileBytes == 100 * gigabyte);
    }

    void sharesLayersByFreeMemory() {
        using Counts = std::vector<std::size_t>;
        cluster::Weights weights{.layers = std::vector<std::uint64_t>(8, 10), .cacheOwners = {0, 1, 2, 3, 4, 5, 6, 7}};
        const Hosts two{"localhost", "b"};
        QCOMPARE(layerCounts(weights, two, {100, 100}), (Counts{4, 4}));
        QCOMPARE(layerCounts(weights, two, {100, 300}), (Counts{2, 6}));
        QCOMPARE(layerCounts(weights, two, {1000, 0}), (Counts{7, 1}));
        QCOMPARE(layerCounts(weights, {"a", "b"}, {1000, 300, 100}), (Counts{0, 6, 2}));
        weights.output = 40;
        QCOMPARE(layerCounts(weights, two, {60, 60}), (Counts{2, 6}));
        weights.cacheOwners = {0, 1, 2, 3, 4, 5, 1, 5};
        QCOMPARE(layerCounts(weights, two, {1000, 1000}), (Counts{1, 7}));
        QCOMPARE(layerCounts(weights, {"b", "localhost", "c"}, {100, 100, 100}), (Counts{1, 7, 0}));
    }

    void givesTheOutputMatrixToThoseThatEmbedWithIt() {
        using Tied = cluster::Weights::Tied;
        using Bytes = std::vector<std::uint64_t>;
        const auto bytesOn = [](const Hosts& hosts, Tied tied) {
            std::vector<cluster::Share> shares = cluster::ranksFor(hosts);
            cluster::shareOut({.layers = {10, 10}, .cacheOwners = {0, 1}, .output = 5, .tied = tied}, shares);
            Bytes bytes(shares.size());
            std::ranges::transform(shares, bytes.begin(), &cluster::Share::fileBytes);
            return bytes;
        };
        QCOMPARE(bytesOn({"a", "b"}, Tied::None), (Bytes{5, 10, 10}));
        QCOMPARE(bytesOn({"a", "b"}, Tied::FirstLayer), (Bytes{5, 15, 10}));
        QCOMPARE(bytesOn({"localhost", "b"}, Tied::FirstLayer), (Bytes{15, 10}));
        QCOMPARE(bytesOn({"localhost", "b"}, Tied::EveryRank), (Bytes{15, 15}));
    }
};

QTEST_APPLESS_MAIN(SharesTest)
#include "shares_test.moc"
