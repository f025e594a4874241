#include "engine/formats/checkpoint.h"
#include "tests/engine/models/reference_run.h"
#include "tests/support/test_data.h"

#include <QTemporaryDir>
#include <QTest>

using namespace parlor;
using namespace parlor::test;

namespace {

namespace fs = std::filesystem;

fs::path folder() {
    return referenceData("small_types");
}

void addFiles() {
    QTest::addColumn<fs::path>("file");
    for (const char* name : {"model.gguf", "prism.gguf"})
        QTest::newRow(name) << folder() / name;
}

/// Where a tensor's bytes start in the file.
std::size_t startOf(const StoredTensor& tensor) {
    return tensor.bytes.data() - tensor.file->bytes().data();
}

} // namespace

class SmallTypesTest : public QObject {
    Q_OBJECT

private slots:
    void exactModeMatchesTransformers_data() { addFiles(); }
    void exactModeMatchesTransformers() {
        QFETCH(fs::path, file);
        for (const int batch : {1, 7, 512})
            VERIFY_CLOSE(logitsOf(file, run_, {.batch = batch}), run_.logits);
    }

    /// The bounds are those of the other types whose kernels round their inputs to 8 bits.
    void theDefaultPathStaysClose_data() { addFiles(); }
    void theDefaultPathStaysClose() {
        QFETCH(fs::path, file);
        for (const int batch : {1, 7, 512}) {
            const Setup setup{Compute::Auto, CacheType::F16, Quantization::None, batch, 2};
            const std::vector<double> errors = rowErrors(logitsOf(file, run_, setup), run_.logits);
            QCOMPARE_LT(errors[errors.size() / 2], 0.03);
            QCOMPARE_LT(errors.back(), 0.15);
        }
    }

    void aDamagedMatrixIsRefusedWithItsCause_data() {
        QTest::addColumn<std::string>("name");
        for (const auto& [name, tensor] : checkpoint_.tensors)
            if (tensor.shape.size() == 2)
                QTest::addRow("%s %s", tensor.typeName.c_str(), name.c_str()) << name;
    }
    void aDamagedMatrixIsRefusedWithItsCause() {
        QFETCH(std::string, name);
        const StoredTensor& tensor = checkpoint_.tensors.at(name);
        const std::string whole = readFile(checkpoint_.path);
        VERIFY_CONTAINS(refusalOf(whole.substr(0, startOf(tensor) + tensor.bytes.size() / 2)), "incomplete");

        // The row's length follows the name and the number of dimensions.
        std::string shortRows = whole;
        const std::size_t length = whole.find(std::string(1, '\0') + name) + 1 + name.size() + 4;
        const std::uint64_t columns = tensor.shape.back() - 16;
        shortRows.replace(length, sizeof columns, reinterpret_cast<const char*>(&columns), sizeof columns);
        VERIFY_CONTAINS(refusalOf(shortRows),
                        tensor.type ? "are not whole " + tensor.typeName + " blocks" : name + " has the shape");
    }

private:
    std::string refusalOf(const std::string& bytes) const {
        const fs::path file = scratch_.filePath("damaged.gguf").toStdString();
        writeFile(file, bytes);
        return errorFrom([&] { const ModelFile model(file, ModelFile::Use::Tokens); });
    }

    const Checkpoint checkpoint_ = openCheckpoint(folder() / "model.gguf");
    const ReferenceRun run_ = referenceRun(folder());
    const QTemporaryDir scratch_;
};

QTEST_APPLESS_MAIN(SmallTypesTest)
#include "small_types_test.moc"
