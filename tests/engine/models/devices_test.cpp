#include "engine/cpu/cpu_device.h"
#include "tests/engine/models/rig.h"
#include "tests/engine/models/sealed_device.h"

#include <QTest>

using namespace parlor;
using namespace parlor::test;

namespace {

void addEachModel() {
    QTest::addColumn<std::string>("model");
    for (const std::string& model : tinyModels())
        QTest::addRow("%s", model.c_str()) << model;
}

/// The longest runs are there for RoPE's sake, and would take the sealed device minutes.
bool isShort(const ReferenceRun& run) {
    return run.tokens.size() <= 512 || run.wraps();
}

} // namespace

class DevicesTest : public QObject {
    Q_OBJECT

private slots:
    void aDeviceThatTheLayersCannotReadMatchesTransformers_data() { addEachModel(); }

    void aDeviceThatTheLayersCannotReadMatchesTransformers() {
        QFETCH(std::string, model);
        const auto sealed = makeSealedDevice();
        Rig rig(tinyModel(model), *sealed);
        std::vector<ReferenceRun> runs = referenceRuns(model);
        std::erase_if(runs, std::not_fn(isShort));
        QVERIFY(!runs.empty());
        for (const ReferenceRun& run : runs)
            VERIFY_CLOSE(rig.logitsOf(run, 23), run.logits);
    }

    void stagesOnDifferentDevicesMatchTransformers_data() { addEachModel(); }

    void stagesOnDifferentDevicesMatchTransformers() {
        QFETCH(std::string, model);
        CpuDevice cpu(blasKernels(), 1);
        const auto sealed = makeSealedDevice();
        Rig rig(tinyModel(model), {&cpu, sealed.get(), &cpu}, {});
        const std::vector<ReferenceRun> runs = referenceRuns(model);
        const auto run = std::ranges::find_if(runs, isShort);
        QVERIFY(run != runs.end());
        VERIFY_CLOSE(rig.logitsOf(*run, 50), run->logits);
    }
};

QTEST_APPLESS_MAIN(DevicesTest)
#include "devices_test.moc"
