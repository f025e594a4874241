#include "tests/gpu/test_gpu.h"
#include "tests/qml/shown_window.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>
#include <QRegularExpression>

using namespace parlor;
using namespace parlor::app;
using namespace parlor::test;

namespace {

struct Ran {
    int status; ///< -1 for a crash.
    QJsonDocument out;
    std::string err;
};

/// In the window's home.
Ran runCli(const QStringList& arguments, const QStringList& variables = {}) {
    QProcess process;
    process.setEnvironment(QProcess::systemEnvironment() + variables);
    process.start(PARLOR_CLI, arguments);
    const bool ended = process.waitForFinished(300'000) && process.exitStatus() == QProcess::NormalExit;
    return {ended ? process.exitCode() : -1, QJsonDocument::fromJson(process.readAllStandardOutput()),
            process.readAllStandardError().toStdString()};
}

QString gpuName() {
    return QString::fromStdString(testGpu().name);
}

QString gpuOption() {
    return QString("--device=vulkan:%1").arg(testGpu().index);
}

} // namespace

/// The window and parlor-cli, which share what they know of the devices.
class GpuWindowTest : public QObject, public ShownWindow {
    Q_OBJECT

    ModelController& models() const { return desktop_->models(); }

    QString answer(const QString& text) const {
        chat().startNew();
        send(text);
        awaitReply();
        return messages().back().text();
    }

    void openOnGpu() const {
        settings().speed()->setDevice(gpuName());
        open(wordsModel());
    }

private slots:
    void initTestCase() { QCoreApplication::setApplicationName("parlor"); }
    void init() {
        showAfresh();
        settings().speed()->setDevice("cpu");
        // So that the CPU rounds as little as the GPU, and both choose the same tokens.
        settings().setBlasOnly(true);
    }
    void cleanup() {
        close();
        verifyVulkanWasUsedRightly();
    }

    void theSettingsMoveAModelToTheGpuWholeOrInPart() {
        open(wordsModel());
        QCOMPARE(textOf("deviceGauge"), "CPU");
        const QString expected = answer("Hello");
        QVERIFY(!expected.isEmpty());

        showSettings("CPU and GPU");
        WAIT_UNTIL(item(gpuName()));
        click(gpuName());
        WAIT_UNTIL(textOf("deviceGauge") == "GPU");
        QVERIFY(item(gpuName())->property("inUse").toBool());
        QVERIFY(item(gpuName())->property("speeds").toString().startsWith("Reads "));
        QCOMPARE(answer("Hello"), expected);

        settings().speed()->gpuLayers()->set(1);
        WAIT_UNTIL(textOf("deviceGauge") == "CPU + GPU");
        QVERIFY(textOf("deviceState").contains("for 1 of"));
        click("closeSheet");
        WAIT_UNTIL(!item("deviceState"));
        QCOMPARE(answer("Hello"), expected);
    }

    void aReplyGoesOnFromTheCpuAndSaysSo() {
        openOnGpu();
        const QString expected = answer("Hello");
        settings().speed()->setSpeculate(false);
        chat().startNew();
        injectFault(Fault::Loss, 3);
        send("Hello");
        awaitReply();
        QCOMPARE(messages().back().text(), expected);
        WAIT_UNTIL(textOf("deviceGauge") == "CPU");
        QVERIFY(models().notice().contains("stopped answering"));
    }

    void aGpuThatComputesWronglyIsNotUsed() {
        injectFault(Fault::WrongResults);
        openOnGpu();
        QCOMPARE(textOf("deviceGauge"), "CPU");
        QVERIFY(models().notice().contains("gives other results than the CPU"));
    }

    void aDriverThatParlorDiedInStaysOffUntilItIsMeasuredAgain() {
        const Ran died = runCli({"bench", wordsModel(), gpuOption()},
                                {"LD_LIBRARY_PATH=" PARLOR_WATCHED_VULKAN, "PARLOR_TEST_CRASH=1"});
        QCOMPARE(died.status, -1);
        openOnGpu();
        QCOMPARE(textOf("deviceGauge"), "CPU");
        QVERIFY(models().notice().contains("closed unexpectedly"));
        showSettings("CPU and GPU");
        WAIT_UNTIL(item(gpuName()));
        QVERIFY(!item(gpuName())->isEnabled());
        click("measureDevices");
        WAIT_UNTIL(textOf("deviceGauge") == "GPU");
        QCOMPARE(models().notice(), "");
        click("CPU");
        WAIT_UNTIL(textOf("deviceGauge") == "CPU");
        QVERIFY(item(gpuName())->property("speeds").toString().startsWith("Reads "));
    }

    void theCommandLineListsMeasuresAndUsesADevice() {
        const QJsonArray devices = runCli({"devices", wordsModel(), "--json"}).out.array();
        QCOMPARE(devices[0]["device"].toString(), "cpu");
        const QJsonValue gpu = devices[testGpu().index + 1];
        QCOMPARE(gpu["name"].toString(), gpuName());
        QCOMPARE_GT(gpu["decode_tokens_per_second"].toDouble(), 0);

        const QJsonDocument bench = runCli({"bench", wordsModel(), gpuOption(), "-p", "0", "-n", "2", "--json"}).out;
        QCOMPARE(bench["device"], gpu["device"]);
        QCOMPARE(bench["gpu"]["step_submissions"].toInt(), 1);
        for (const char* wrong : {"cuda", "vulkan:", "vulkan:-1", "vulkan:1x"})
            QCOMPARE(runCli({"bench", wordsModel(), "--device", wrong}).status, 2);
    }

    void withoutVulkanNothingIsSaidUnlessItIsAskedFor() {
        // It comes first, and cannot be loaded.
        writeFile(home_->filePath("libvulkan.so.1").toStdString(), "");
        const QStringList none{"LD_LIBRARY_PATH=" + home_->path()};
        const Ran plain = runCli({"generate", wordsModel(), "--prompt", "a", "--max-tokens", "2", "--json"}, none);
        QCOMPARE(plain.status, 0);
        QVERIFY2(!QString::fromStdString(plain.err).contains(QRegularExpression("(?i)vulkan|gpu")), plain.err.c_str());
        QCOMPARE(runCli({"devices", "--json"}, none).out.array().size(), 1);
        const Ran asked = runCli({"bench", wordsModel(), "--device", "vulkan"}, none);
        QCOMPARE(asked.status, 1);
        VERIFY_CONTAINS(asked.err, "There is no Vulkan device");
    }
};

QTEST_MAIN(GpuWindowTest)
#include "gpu_window_test.moc"
