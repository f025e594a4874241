#include "engine/base/system/mapped_file.h"
#include "engine/vulkan/vulkan.h"
#include "tests/engine/kernels/samples.h"
#include "tests/engine/models/rig.h"
#include "tests/gpu/test_gpu.h"
#include "tests/support/test_data.h"

#include <QScopeGuard>
#include <QTemporaryDir>

#include <cmath>
#include <numeric>

using namespace parlor;
using namespace parlor::test;
namespace fs = std::filesystem;

namespace {

/// Unless PARLOR_TEST_ALL is set, a quick share is run.
bool runsAll() {
    return qEnvironmentVariableIsSet("PARLOR_TEST_ALL");
}

/// Between them, they have every operation and each of its options.
bool isInQuickShare(const std::string& model) {
    for (const char* name : {"deepseek_v3", "flint", "gemma2", "gemma4_moe", "gpt_oss", "lfm2", "llama", "ministral3",
                             "nemotron_h_moe", "qwen3_next"})
        if (model == name)
            return true;
    return false;
}

std::vector<float> contentsOf(Device& device, const Tensor& tensor) {
    std::vector<float> numbers(tensor.rows * tensor.width);
    device.read(tensor, numbers);
    return numbers;
}

std::unique_ptr<GpuDevice> openWith(const QByteArray& features) {
    qputenv("PARLOR_GPU_FEATURES", features);
    const auto restore = qScopeGuard([] { qunsetenv("PARLOR_GPU_FEATURES"); });
    return openGpu(testGpu(), false);
}

/// Random blocks on a device, and what the CPU's decoder makes of them. No size is a multiple of a tile's.
class RandomMatrix {
public:
    RandomMatrix(Device& device, WeightType type)
        : device_(device), columns_(traits(type).blockSize > 1 ? 768 : 757), weights_(rows * columns_) {
        std::vector<std::byte> blocks(rows * rowBytes(type, columns_));
        BlockSource(type).fill(blocks);
        traits(type).decode(blocks.data(), weights_.size(), weights_.data());
        const QTemporaryDir folder;
        const fs::path path = folder.filePath("weights").toStdString();
        writeFile(path, {reinterpret_cast<const char*>(blocks.data()), blocks.size()});
        const MappedFile file(path);
        store_ = device.makeWeightStore({.fileBytes = blocks.size()});
        linear_.parts = {store_->place({type, rows, columns_, file.bytes().data()}, file)};
    }

    /// The largest, as a share of its row's length. The inputs are within 1.
    double errorOfProduct(std::size_t tokens) const {
        const Device::Scope scope(device_);
        std::mt19937 random;
        const std::vector<float> inputs = randomFloats(random, tokens * columns_);
        const Tensor input = device_.makeTensor(tokens, columns_);
        device_.write(inputs, input);
        const std::vector<float> actual = contentsOf(device_, device_.product(linear_, {input}));
        double worst = 0;
        for (std::size_t at = 0; at < actual.size(); ++at) {
            const float* row = &weights_[at % rows * columns_];
            const double error =
                std::abs(actual[at] - std::inner_product(row, row + columns_, &inputs[at / rows * columns_], 0.0)) /
                std::sqrt(std::inner_product(row, row + columns_, row, 0.0));
            worst = std::isnan(error) ? HUGE_VAL : std::max(worst, error);
        }
        return worst;
    }

    Row logits(std::span<const Token> groups) const {
        const Device::Scope scope(device_);
        const Tensor input = device_.makeTensor(1, columns_);
        device_.write(weights_, input);
        Row all(rows);
        device_.computeLogits(linear_, {input}, {.scale = 0.5, .groups = groups}, all);
        return all;
    }

    double errorOfLastRow() const {
        const Device::Scope scope(device_);
        const auto last = std::span(weights_).last(columns_);
        return largestError({contentsOf(device_, device_.lookUp(linear_.parts.front(), std::array{Token{rows - 1}}))},
                            {Row(last.begin(), last.end())});
    }

private:
    static constexpr std::size_t rows = 131;

    Device& device_;
    std::size_t columns_;
    std::vector<float> weights_;
    std::unique_ptr<WeightStore> store_;
    Linear linear_;
};

} // namespace

/// One device serves most of them, so that each shader is compiled once.
class GpuShadersTest : public QObject {
    Q_OBJECT

    std::unique_ptr<GpuDevice> gpu_;

private slots:
    void initTestCase() { gpu_ = openGpu(testGpu(), true); }
    void cleanup() { verifyVulkanWasUsedRightly(); }
    void cleanupTestCase() {
        gpu_.reset();
        verifyVulkanWasUsedRightly();
    }

    void eachTypesProductMatchesItsDecoder_data() {
        QTest::addColumn<int>("index");
        for (std::size_t index = 0; index < weightTypeCount; ++index)
            QTest::addRow("%s", std::string(traits(static_cast<WeightType>(index)).name).c_str())
                << static_cast<int>(index);
    }

    void eachTypesProductMatchesItsDecoder() {
        QFETCH(int, index);
        const RandomMatrix matrix(*gpu_, static_cast<WeightType>(index));
        for (const std::size_t tokens :
             runsAll() ? std::vector<std::size_t>{1, 7, 20, 70} : std::vector<std::size_t>{1})
            QCOMPARE_LT(matrix.errorOfProduct(tokens), 1e-5);
        QCOMPARE_LT(matrix.errorOfLastRow(), 1e-6);
    }

    void eachFeatureStaysNearAndIsUsed_data() {
        QTest::addColumn<QByteArray>("feature");
        QTest::addColumn<double>("bound");
        QTest::addColumn<double>("boundOfLogits");
        // Rounding to 8 bits moves an input by up to 1/254, and a half has 11 bits. The logits' bounds are those of the
        // CPU's kernels that round alike.
        QTest::newRow("integers") << QByteArray("integers") << 0.02 << 0.03;
        QTest::newRow("halves") << QByteArray("halves") << 0.005 << 0.01;
        // Debian 12 has neither a compiler nor a driver for them.
        if (qEnvironmentVariableIsSet("PARLOR_TEST_MATRICES"))
            QTest::newRow("matrices") << QByteArray("matrices") << 0.002 << 0.01;
    }

    void eachFeatureStaysNearAndIsUsed() {
        QFETCH(QByteArray, feature);
        QFETCH(double, bound);
        QFETCH(double, boundOfLogits);
        const auto gpu = openWith(feature);
        for (std::size_t index = 0; index < weightTypeCount; ++index) {
            const auto type = static_cast<WeightType>(index);
            const bool applies = feature == "integers" ? isQuantized(type) : type != WeightType::F32;
            if (!applies || (!runsAll() && type != WeightType::Q4_K && type != WeightType::Q6_K))
                continue;
            const double error = RandomMatrix(*gpu, type).errorOfProduct(70);
            QVERIFY2(1e-5 < error && error < bound, qPrintable(QString("Type %1: %2").arg(index).arg(error)));
        }
        const ReferenceRun run = referenceRun("qwen3_moe_q8");
        const std::filesystem::path path = tinyModel("qwen3_moe_q8") / "model.gguf";
        const std::vector<double> errors = rowErrors(Rig(path, *gpu).logitsOf(run), run.logits);
        QCOMPARE_LT(errors[errors.size() / 2], boundOfLogits);
    }

    void onlyTheWantedLogitsComeBack() {
        const RandomMatrix matrix(*gpu_, WeightType::Q4_K);
        Row expected = matrix.logits({});
        std::fill(expected.data() + 32, expected.data() + 128, -INFINITY);
        const std::uint64_t before = gpu_->traffic().receivedBytes;
        QCOMPARE(matrix.logits(std::array<Token, 2>{0, 128}), expected);
        QCOMPARE(gpu_->traffic().receivedBytes - before, 64 * sizeof(float));
    }

    void aFeatureThatComputesWronglyIsLeftOff() {
        const auto gpu = openWith("integers");
        const RandomMatrix matrix(*gpu, WeightType::Q4_K);
        injectFault(Fault::OneWrongResult);
        QCOMPARE_LT(matrix.errorOfProduct(70), 1e-5);
        QVERIFY(hasFaultStruck());
    }

    void thePlainPathMatchesTransformers() {
        const auto gpu = openWith("none");
        const ReferenceRun run = referenceRun("qwen3_moe");
        VERIFY_CLOSE(Rig(tinyModel("qwen3_moe"), *gpu).logitsOf(run), run.logits);
    }

    void eachFamilyMatchesTransformers_data() {
        QTest::addColumn<std::string>("model");
        QTest::addColumn<fs::path>("path");
        for (const std::string& model : tinyModels()) {
            if (runsAll() || isInQuickShare(model))
                QTest::addRow("%s", model.c_str()) << model << tinyModel(model);
            if (const fs::path gguf = tinyModel(model) / "model.gguf"; runsAll() && fs::exists(gguf))
                QTest::addRow("%s.gguf", model.c_str()) << model << gguf;
        }
        for (const auto& entry : fs::directory_iterator(referenceData("foreign")))
            if (const std::string name = entry.path().filename();
                exists(entry.path() / "values.json") && (runsAll() || name == "gptq_act_order" || name == "mlx"))
                QTest::newRow(name.c_str()) << entry.path().string() << entry.path();
    }

    void eachFamilyMatchesTransformers() {
        QFETCH(std::string, model);
        QFETCH(fs::path, path);
        Rig rig(path, *gpu_);
        double worst = -1;
        for (const ReferenceRun& run : referenceRuns(model)) {
            for (const std::size_t batch : {1, 7, 512}) {
                if (!runsAll() && batch < 512 && run.tokens.size() > 400)
                    continue;
                const double error = largestError(rig.logitsOf(run, batch), run.logits);
                QVERIFY2(error < exactTolerance,
                         qPrintable(QString::asprintf("%s, batch %zu: %.1e", run.name.c_str(), batch, error)));
                worst = std::max(worst, error);
            }
        }
        QCOMPARE_GE(worst, 0);
        qInfo("%.1e", worst);
    }

    /// They round as the CPU's do, and so are held to the same bounds.
    void theSmallCachesStayNear() {
        Rig rig(tinyModel("llama"), *gpu_);
        const ReferenceRun run = referenceRun("llama");
        for (const auto& [type, cache] :
             {std::pair{WeightType::F16, CacheType::F16}, {WeightType::Q8_0, CacheType::Q8_0}}) {
            const double onCpu = largestError(logitsOf(tinyModel("llama"), run, {.cache = cache}), run.logits);
            QCOMPARE_LT(largestError(rig.logitsOf(run, 7, type), run.logits), 2 * onCpu);
        }
    }
};

QTEST_APPLESS_MAIN(GpuShadersTest)
#include "gpu_shaders_test.moc"
