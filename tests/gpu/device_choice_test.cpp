#include "app/scheduler/device_choice.h"
#include "engine/session/placement.h"
#include "tests/engine/models/reference_run.h"
#include "tests/support/test_data.h"

#include <QTemporaryDir>
#include <QTest>

using namespace parlor;
using namespace parlor::app;
using namespace parlor::test;

namespace {

constexpr std::uint64_t gigabyte = 1'000'000'000;

/// Ten layers of 0.1 GB with caches as large, and an output of 0.6 GB. With the headroom it needs 3 GB.
Footprint tenLayers(std::uint64_t experts = 0) {
    return {.layers = std::vector<LayerBytes>(10, {gigabyte / 10, experts}),
            .caches = std::vector<std::uint64_t>(10, gigabyte / 10),
            .cacheOwners = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9},
            .output = 6 * gigabyte / 10,
            .tower = gigabyte};
}

GpuChoice cardWith(std::uint64_t freeBytes) {
    return {{.name = "Card", .kind = GpuInfo::Kind::Discrete, .freeBytes = freeBytes}};
}

/// A machine whose devices have the speeds that they are given, and fail where they have none.
struct Machine {
    DeviceDecision decide(DeviceWish wish = {.kind = DeviceWish::Kind::Auto}, const LoadOptions& options = {},
                          bool isStrict = false) {
        wish.records = folder.path().toStdString();
        const auto measure = [this](const DeviceTrial& /*trial*/, const GpuInfo* gpu) {
            const std::string name = tried.emplace_back(gpu != nullptr ? gpu->name : "CPU");
            if (gpu != nullptr && gpu->freeBytes == 0)
                throw GpuFull(name + " ran out of memory.");
            if (!speeds.contains(name))
                throw DeviceLost(name + " gives other results than the CPU.");
            return speeds.at(name);
        };
        const auto list = [this] { return ++listings, gpus; };
        return DeviceChooser(wish, {[this] { return hasHardware; }, list, measure}).decide(model, options, isStrict);
    }

    static std::string nameIn(const DeviceDecision& decision) { return decision.gpu ? decision.gpu->gpu.name : "CPU"; }

    QTemporaryDir folder;
    ModelFile model{tinyModel("llama")};
    bool hasHardware = true;
    std::vector<GpuInfo> gpus{{0, "Emulator", "1", GpuInfo::Kind::Software, gigabyte},
                              {1, "Chip", "1", GpuInfo::Kind::Integrated, gigabyte},
                              {2, "Card", "1", GpuInfo::Kind::Discrete, gigabyte}};
    std::map<std::string, DeviceSpeeds> speeds{
        {"CPU", {60, 10}}, {"Emulator", {900, 90}}, {"Chip", {450, 9}}, {"Card", {800, 40}}};
    std::vector<std::string> tried;
    int listings = 0;
};

} // namespace

class DeviceChoiceTest : public QObject {
    Q_OBJECT

private slots:
    void aGpuTakesAsManyLayersAsFitWithTheirCaches() {
        QCOMPARE(place(tenLayers(), cardWith(3 * gigabyte)).first, 0U);
        QCOMPARE(place(tenLayers(), cardWith(3 * gigabyte - 1)).first, 1U);
        QCOMPARE(place(tenLayers(), cardWith(2 * gigabyte)).first, 5U);
        QCOMPARE(place(tenLayers(), cardWith(2 * gigabyte)).weightBytes, 11 * gigabyte / 10);
        QVERIFY(!place(tenLayers(), cardWith(3 * gigabyte)).hasTower);
        QVERIFY(place(tenLayers(), cardWith(4 * gigabyte)).hasTower);
        VERIFY_CONTAINS(errorFrom([] { place(tenLayers(), cardWith(gigabyte)); }), "too little");
    }

    void aLittleMoreRoomDoesNotMoveTheCut() {
        GpuChoice card = cardWith(24 * gigabyte / 10);
        for (const auto& [usual, first] : {std::pair{5, 5U}, {4, 3U}, {8, 3U}}) {
            card.usualLayers = usual;
            QCOMPARE(place(tenLayers(), card).first, first);
        }
    }

    void theExpertsAreTheFirstToStayBehind() {
        QVERIFY(!place(tenLayers(gigabyte), cardWith(13 * gigabyte)).leavesExperts);
        for (const auto& [room, first] : {std::pair{12U, 0U}, {2U, 5U}}) {
            const Placement placement = place(tenLayers(gigabyte), cardWith(room * gigabyte));
            QVERIFY(placement.leavesExperts);
            QCOMPARE(placement.first, first);
        }
    }

    void aCacheStaysWithItsReaders() {
        Footprint model = tenLayers();
        model.cacheOwners[7] = 4;
        QCOMPARE(place(model, cardWith(2 * gigabyte)).first, 8U);
        model.firstReadByDrafter = 6;
        GpuChoice few = cardWith(9 * gigabyte);
        few.layers = 5;
        VERIFY_CONTAINS(errorFrom([&] { place(model, few); }), "at least 6 of them");
        few.layers = 6;
        QCOMPARE(place(model, few).first, 4U);
    }

    void autoTakesTheFastestButNeverAnEmulatorAndMeasuresOnce() {
        Machine machine;
        QCOMPARE(Machine::nameIn(machine.decide()), "Card");
        QCOMPARE(machine.decide().findings.at("Chip, 1").speeds.reading, 450.0);
        QCOMPARE(machine.tried, (std::vector<std::string>{"CPU", "Chip", "Card"}));

        machine.gpus[2].driver = "2";
        machine.speeds.erase("Card");
        const DeviceDecision updated = machine.decide();
        QCOMPARE(Machine::nameIn(updated), "Chip");
        VERIFY_CONTAINS(updated.notices.at(0), "other results");
        QVERIFY(machine.decide().notices.empty());
    }

    void autoKeepsToTheCpuUnlessAGpuClearlyWins() {
        Machine machine;
        machine.speeds["Chip"] = {450, 7};
        machine.speeds["Card"] = {61, 10.2};
        QCOMPARE(Machine::nameIn(machine.decide()), "CPU");
    }

    void aGpuCountsOnlyForWhatItHasRoomFor() {
        Machine machine;
        machine.gpus[2].freeBytes = 0;
        QCOMPARE(Machine::nameIn(machine.decide()), "Chip");
        machine.gpus[2].freeBytes = gigabyte;
        QCOMPARE(Machine::nameIn(machine.decide()), "Card");
        // One of two like layers: 1 / (0.5 / 60 + 0.5 / 800).
        QCOMPARE(machine.model.info().layers, 2);
        QCOMPARE(
            qRound(machine.decide({.kind = DeviceWish::Kind::Auto, .layers = 1}).findings.at("Card, 1").speeds.reading),
            112);
    }

    void autoStartsNoDriverWithoutNeed() {
        Machine machine;
        QCOMPARE(Machine::nameIn(machine.decide({.kind = DeviceWish::Kind::Auto}, {.compute = Compute::Blas})), "CPU");
        machine.hasHardware = false;
        const DeviceDecision decision = machine.decide();
        QVERIFY(!decision.gpu && decision.notices.empty());
        QCOMPARE(machine.listings, 0);
    }

    void aDriverThatParlorDiedInIsLeftOff() {
        Machine machine;
        const std::string crashes = machine.folder.filePath("driver-crashes.txt").toStdString();
        writeFile(crashes, "Card, 1\n");
        const DeviceDecision decision = machine.decide();
        QCOMPARE(Machine::nameIn(decision), "Chip");
        VERIFY_CONTAINS(decision.notices.at(0), "closed unexpectedly");
        QCOMPARE(Machine::nameIn(machine.decide({.kind = DeviceWish::Kind::Gpu, .name = "Card"})), "CPU");

        writeFile(crashes, "Vulkan\n");
        machine.listings = 0;
        QCOMPARE(Machine::nameIn(machine.decide()), "CPU");
        QCOMPARE(machine.listings, 0);
        const std::int64_t since = DeviceRecords(machine.folder.path().toStdString()).startAfresh();
        QCOMPARE(Machine::nameIn(machine.decide()), "Card");
        machine.tried.clear();
        for (int load = 0; load < 2; ++load)
            QCOMPARE(machine.decide({.measuresSince = since + 1000}).findings.size(), 4U);
        QCOMPARE(machine.tried.size(), 4U);
    }

    void aCommandLineIsObeyedOrRefusedAndASettingFallsBack() {
        Machine machine;
        QCOMPARE(Machine::nameIn(machine.decide({.kind = DeviceWish::Kind::Gpu}, {}, true)), "Card");
        QCOMPARE(Machine::nameIn(machine.decide({.kind = DeviceWish::Kind::Gpu, .index = 0}, {}, true)), "Emulator");
        QVERIFY(machine.tried.empty());
        VERIFY_CONTAINS(errorFrom([&] { machine.decide({.kind = DeviceWish::Kind::Gpu, .index = 3}, {}, true); }),
                        "no vulkan:3");
        const DeviceDecision unplugged = machine.decide({.kind = DeviceWish::Kind::Gpu, .name = "Dock"});
        QVERIFY(!unplugged.gpu);
        VERIFY_CONTAINS(unplugged.notices.at(0), "Dock is not there");
    }

    void damagedRecordsAreMeasuredAgain() {
        Machine machine;
        machine.decide();
        const std::string file = machine.folder.filePath("devices.json").toStdString();
        std::string text = readFile(file);
        for (const std::string& damaged :
             {text.substr(0, 50), std::string("[]"), text.replace(text.find("reading"), 1, "x")}) {
            writeFile(file, damaged);
            machine.tried.clear();
            QCOMPARE(Machine::nameIn(machine.decide()), "Card");
            QCOMPARE(machine.tried.size(), 3U);
        }
    }
};

QTEST_APPLESS_MAIN(DeviceChoiceTest)
#include "device_choice_test.moc"
