#include "engine/cpu/cpu_device.h"
#include "engine/model/families/families.h"
#include "engine/model/loading/build_model.h"
#include "engine/model/loading/foreign_formats.h"
#include "tests/engine/models/model_copy.h"
#include "tests/engine/models/rig.h"
#include "tests/support/test_data.h"

#include <QCryptographicHash>
#include <QTest>
#include <nlohmann/json.hpp>

#include <cmath>

using namespace parlor;
using namespace parlor::test;

namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

fs::path folderOf(const QString& name) {
    return referenceData("foreign") / name.toStdString();
}

fs::path currentFolder() {
    return folderOf(QTest::currentDataTag());
}

void addCheckpoints() {
    QTest::addColumn<int>("unused");
    for (const auto& entry : fs::directory_iterator(referenceData("foreign")))
        if (fs::exists(entry.path() / "values.json"))
            QTest::newRow(entry.path().filename().string().c_str()) << 0;
}

std::vector<float> decodePart(const Matrix& matrix, Interval rows, Interval columns) {
    std::vector<float> values(rows.size() * columns.size());
    matrix.foreign->decode(rows, columns, values.data());
    return values;
}

std::string digestOf(std::vector<float> values) {
    for (float& value : values)
        value += 0.0F; // Makes -0 into 0.
    const QByteArrayView bytes(reinterpret_cast<const char*>(values.data()), std::ssize(values) * 4);
    return QCryptographicHash::hash(bytes, QCryptographicHash::Sha1).toHex().toStdString();
}

/// Calls `check(name, matrix, digest)` for each matrix that the format's library quantised.
void forEachMatrix(const fs::path& folder,
                   const std::function<void(const std::string&, const Matrix&, const std::string&)>& check) {
    const Checkpoint checkpoint = openCheckpoint(folder);
    const ModelSpec spec = readSpec(checkpoint);
    WeightCensus census;
    TensorReader tensors(checkpoint, spec, census);
    const Json expected = Json::parse(readFile(folder / "values.json"));
    QVERIFY(!expected.empty());
    for (const auto& [name, fields] : expected.items()) {
        const StackShape shape{fields["shape"][0], fields["shape"][1], fields["shape"][2]};
        const auto stored = tensors.has({name + "_blocks"})
                                ? readMxfp4Rows(tensors, name, shape, {0, 1, shape.stack * shape.rows})
                                : tensors.stored({name}, shape.rows, shape.columns, shape.stack);
        QVERIFY2(stored.matrix.foreign != nullptr, name.c_str());
        check(name, stored.matrix, fields["sha1"].get<std::string>());
    }
}

/// The bytes of all the matrices that products read, once they are loaded.
std::size_t loadedBytes(const Checkpoint& checkpoint, bool quantize) {
    CpuDevice device(blasKernels(), 1);
    const auto weights = device.makeWeightStore({.fileBytes = 1'000'000, .quantize = quantize});
    std::size_t bytes = 0;
    WeightCensus census(
        [&](const Matrix& stored) { bytes += storedBytes(weights->place(stored, *checkpoint.files.front())); });
    buildModel(checkpoint, readSpec(checkpoint), census);
    return bytes;
}

/// Everything in the file that the products read: not vectors, nor an embedding that is only looked up.
std::size_t matrixBytesInFile(const Checkpoint& checkpoint) {
    const bool isTied = readSpec(checkpoint).tiedOutput;
    std::size_t bytes = 0;
    for (const auto& [name, tensor] : checkpoint.tensors)
        if (name.find("norm") == std::string::npos && (isTied || name.find("embed_tokens") == std::string::npos))
            bytes += tensor.bytes.size();
    return bytes;
}

void patchQuantization(const ModelCopy& copy, const QString& patch) {
    copy.patchConfig(R"({"quantization_config":)" + patch.toStdString() + "}");
}

std::string errorOfOpening(const fs::path& folder) {
    return errorFrom([&] { const ModelFile file(folder, ModelFile::Use::Tokens); });
}

} // namespace

class ForeignFormatsTest : public QObject {
    Q_OBJECT

private slots:
    void valuesAreTheLibrarys_data() { addCheckpoints(); }
    void valuesAreTheLibrarys() {
        forEachMatrix(currentFolder(), [](const std::string& name, const Matrix& matrix, const std::string& digest) {
            QVERIFY2(digestOf(decodePart(matrix, {0, matrix.rows}, {0, matrix.columns})) == digest, name.c_str());
        });
    }

    void aPartEqualsTheWhole_data() { addCheckpoints(); }
    void aPartEqualsTheWhole() {
        forEachMatrix(currentFolder(), [](const std::string& name, const Matrix& matrix, const std::string&) {
            const std::vector<float> whole = decodePart(matrix, {0, matrix.rows}, {0, matrix.columns});
            const Interval rows{matrix.rows / 3, matrix.rows};
            const Interval columns = isQuantized(matrix.type) ? Interval{matrix.columns - 32, matrix.columns}
                                                              : Interval{11, matrix.columns - 3};
            std::vector<float> expected;
            for (std::size_t row = rows.begin; row < rows.end; ++row)
                for (std::size_t column = columns.begin; column < columns.end; ++column)
                    expected.push_back(whole[row * matrix.columns + column]);
            QVERIFY2(decodePart(matrix, rows, columns) == expected, name.c_str());
        });
    }

    void exactModeGivesTheReferenceLogits_data() { addCheckpoints(); }
    void exactModeGivesTheReferenceLogits() {
        const ReferenceRun run = referenceRun(currentFolder());
        for (const int batch : {1, 7, 512})
            VERIFY_CLOSE(logitsOf(currentFolder(), run, {.batch = batch}), run.logits);
    }

    void theDefaultPathStaysClose_data() { addCheckpoints(); }
    void theDefaultPathStaysClose() {
        const ReferenceRun run = referenceRun(currentFolder());
        for (const Quantization quantize : {Quantization::None, Quantization::Q8_0}) {
            // The kernels for Q8_0 and MXFP4 round their inputs to 8 bits.
            const bool roundsInputs = quantize == Quantization::Q8_0 || currentFolder().string().ends_with("gpt_oss");
            const double typical = roundsInputs ? 0.03 : 0.01;
            for (const int batch : {1, 512}) {
                const Setup setup{Compute::Auto, CacheType::F16, quantize, batch, 2};
                const std::vector<double> errors = rowErrors(logitsOf(currentFolder(), run, setup), run.logits);
                QCOMPARE_LT(errors[errors.size() / 2], typical);
                QCOMPARE_LT(errors[errors.size() * 8 / 10], 5 * typical);
                // Every row, against exact arithmetic on the same weights.
                const std::vector<Row> routed = logitsWithExactRouting(currentFolder(), run, setup, quantize);
                QCOMPARE_LT(largestError(routed, logitsOf(currentFolder(), run, {.quantize = quantize})), 5 * typical);
            }
        }
    }

    void takesTheMemoryOfItsFileButForWiderScales_data() { addCheckpoints(); }
    void takesTheMemoryOfItsFileButForWiderScales() {
        const Checkpoint checkpoint = openCheckpoint(currentFolder());
        // Gathered blocks have two floats, where MLX has two halves, and GPTQ may share its numbers among a whole row.
        std::size_t inFile = matrixBytesInFile(checkpoint);
        WeightCensus widened([&](const Matrix& matrix) {
            if (matrix.type == WeightType::A4_32 || matrix.type == WeightType::A4_128 ||
                matrix.type == WeightType::A8_64)
                inFile += matrix.rows * matrix.columns / traits(matrix.type).blockSize *
                          (matrix.foreign->typeName == "GPTQ" ? 8 : 4);
        });
        buildModel(checkpoint, readSpec(checkpoint), widened);
        QCOMPARE_LE(loadedBytes(checkpoint, false), inFile);
        // Q8_0 has 34 bytes where FP8 has 32.
        const bool isFp8 = currentFolder().filename().string().starts_with("fp8");
        QCOMPARE_LE(loadedBytes(checkpoint, true), isFp8 ? inFile * 34 / 32 : inFile);
    }

    void gptqSettingsMayBeInTheirOwnFile() {
        const ModelCopy copy(folderOf("gptq_v2"));
        writeFile(copy.path() / "quantize_config.json",
                  Json::parse(readFile(copy.path() / "config.json"))["quantization_config"].dump());
        patchQuantization(copy, "null");
        const ReferenceRun run = referenceRun(copy.path());
        VERIFY_CLOSE(logitsOf(copy.path(), run), run.logits);
    }

    /// GPTQModel's "dynamic" gives some matrices other bits and groups than the model's.
    void gptqShapesOutrankTheSettings() {
        const ModelCopy copy(folderOf("gptq"));
        patchQuantization(copy,
                          R"({"bits": 8, "group_size": 32, "dynamic": {"+:.*": {"bits": 4, "group_size": 128}}})");
        const ReferenceRun run = referenceRun(copy.path());
        VERIFY_CLOSE(logitsOf(copy.path(), run), run.logits);
    }

    /// As where mlx-lm converts a Gemma 3 whose file repeats its embedding.
    void aTiedModelMayCarryAQuantisedOutput() {
        const ModelCopy copy(folderOf("mlx"));
        copy.patchConfig(R"({"tie_word_embeddings": true})");
        QCOMPARE(errorOfOpening(copy.path()), "");
    }

    void refusalsNameTheTypeAndAnother_data() {
        QTest::addColumn<QString>("model");
        QTest::addColumn<QString>("patch");
        QTest::addColumn<QString>("named");
        const auto add = [](const char* model, const char* patch, const char* named) {
            QTest::newRow(named) << model << patch << named;
        };
        add("refused_gptq_8_bits", "{}", "GPTQ with 8 bits");
        add("refused_mlx_6_bits", "{}", "MLX with 6 bits");
        add("refused_mlx_nvfp4", "{}", "nvfp4");
        add("refused_packed", "{}", "compressed-tensors, pack-quantized");
        add("gptq", R"({"quant_method": "awq"})", "awq");
        add("gptq", R"({"quant_method": "bitsandbytes"})", "bitsandbytes");
        add("gptq", R"({"checkpoint_format": "marlin"})", "marlin");
        add("gptq", R"({"format": "bitblas", "checkpoint_format": null})", "bitblas");
        add("gptq", R"({"rotation": "hadamard"})", "rotation");
        add("fp8_row", R"({"transform_config": {"config_groups": {}}})", "transforms");
        add("fp8_block", R"({"config_groups": {"other": {"weights": {"block_structure": [23, 120]}}}})", "several");
        add("fp8_deepseek_v3", R"({"weight_block_size": [0, 24]})", "impossible block size");
    }
    void refusalsNameTheTypeAndAnother() {
        QFETCH(QString, model);
        QFETCH(QString, patch);
        QFETCH(QString, named);
        const ModelCopy copy(folderOf(model));
        patchQuantization(copy, patch);
        VERIFY_CONTAINS(errorOfOpening(copy.path()), named.toStdString());
        VERIFY_CONTAINS(errorOfOpening(copy.path()), "Q4_K_M");
    }

    void scalesThatDoNotFitTheBlocksAreRefused() {
        const ModelCopy copy(folderOf("fp8_deepseek_v3"));
        patchQuantization(copy, R"({"weight_block_size": [128, 128]})");
        VERIFY_CONTAINS(errorOfOpening(copy.path()), "weight_scale_inv has the shape");
    }

    void aGroupThatDoesNotExistIsRefused() {
        const ModelCopy copy(folderOf("gptq_act_order"));
        const Checkpoint original = openCheckpoint(folderOf("gptq_act_order"));
        const StoredTensor& order = original.tensors.at("model.layers.0.mlp.down_proj.g_idx");
        std::string bytes(order.file->text());
        bytes[order.bytes.data() - order.file->bytes().data()] = 3;
        writeFile(copy.path() / "model.safetensors", bytes);
        VERIFY_CONTAINS(errorOfOpening(copy.path()), "g_idx outside its groups");
    }
};

QTEST_GUILESS_MAIN(ForeignFormatsTest)
#include "foreign_formats_test.moc"
