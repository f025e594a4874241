#include "engine/formats/checkpoint.h"
#include "engine/session/session.h"
#include "tests/support/test_data.h"

#include <QScopeGuard>
#include <QTemporaryDir>
#include <QTest>

#include <random>

using namespace parlor;
using namespace parlor::test;
using namespace std::string_literals;
namespace fs = std::filesystem;

namespace {

fs::path sampleFile(const fs::path& name) {
    return referenceData("files" / name);
}

std::vector<float> flatLogitsOf(const fs::path& model) {
    Engine engine(ModelFile(model, ModelFile::Use::Tokens), {.threads = 1});
    std::vector<float> logits;
    Session(engine, {.context = 8}).evaluate(std::vector{1, 5, 9}, Session::Logits::Last, [&](auto row) {
        logits.assign(row.begin(), row.end());
    });
    return logits;
}

std::string refusalOf(const fs::path& model) {
    return errorFrom([&] { const ModelFile file(model, ModelFile::Use::Tokens); });
}

void replaceIn(const fs::path& file, std::string_view part, std::string_view replacement) {
    std::string bytes = readFile(file);
    writeFile(file, bytes.replace(bytes.find(part), part.size(), replacement));
}

/// The bytes before a file's first tensor; all of them if it has none.
std::size_t headerSize(const fs::path& file) {
    std::size_t size = fs::file_size(file);
    for (const Checkpoint checkpoint = openCheckpoint(file); const auto& [name, tensor] : checkpoint.tensors)
        if (tensor.file->path() == file)
            size = std::min<std::size_t>(size, tensor.bytes.data() - tensor.file->bytes().data());
    return size;
}

} // namespace

class ModelFilesTest : public QObject {
    Q_OBJECT

private slots:
    void init() { folder_ = temporary_.emplace().path().toStdString(); }

    void anyPartOpensASplitGguf() {
        for (const char* part : {"split-00001-of-00003.gguf", "split-00002-of-00003.gguf", "split-00003-of-00003.gguf"})
            copy(part);
        const fs::path second = folder_ / "split-00002-of-00003.gguf";
        QCOMPARE(flatLogitsOf(second), flatLogitsOf(sampleFile("whole.gguf")));
        QCOMPARE(openCheckpoint(folder_).path, folder_ / "split-00001-of-00003.gguf");

        fs::remove(folder_ / "split-00003-of-00003.gguf");
        VERIFY_CONTAINS(refusalOf(second), "split-00003-of-00003.gguf is missing");
        fs::rename(second, folder_ / "renamed.gguf");
        VERIFY_CONTAINS(refusalOf(folder_ / "renamed.gguf"), "one of a model's 3 parts");
    }

    void anyFileOpensAShardedFolder() {
        const fs::path model = copy("sharded");
        const auto expected = flatLogitsOf(sampleFile("whole"));
        QCOMPARE(flatLogitsOf(model), expected);
        QCOMPARE(flatLogitsOf(model / ""), expected);
        for (const fs::path& file : fs::directory_iterator(model))
            QCOMPARE(flatLogitsOf(file), expected);
        fs::remove(model / "model.safetensors.index.json");
        QCOMPARE(flatLogitsOf(model), expected);
    }

    void aMissingShardIsNamed() {
        const fs::path model = copy("sharded");
        fs::remove(model / "model-00002-of-00003.safetensors");
        VERIFY_CONTAINS(refusalOf(model), "model-00002-of-00003.safetensors is missing");
        fs::remove(model / "model.safetensors.index.json");
        VERIFY_CONTAINS(refusalOf(model), "model-00002-of-00003.safetensors is missing");
    }

    void aCutFileIsIncomplete_data() {
        QTest::addColumn<QString>("name");
        QTest::newRow("GGUF") << "whole.gguf";
        QTest::newRow("safetensors") << "whole/model.safetensors";
    }
    void aCutFileIsIncomplete() {
        QFETCH(QString, name);
        copy("whole");
        const fs::path file = folder_ / fs::path(name.toStdString()).make_preferred();
        const std::string bytes = readFile(sampleFile(name.toStdString()));
        for (std::size_t size = 0; size < bytes.size(); size += size < 1200 || size + 8 > bytes.size() ? 1 : 7) {
            writeFile(file, bytes.substr(0, size));
            VERIFY_CONTAINS(refusalOf(file),
                            file.string() + " is incomplete: it has " + std::to_string(size) + " bytes");
        }
        VERIFY_CONTAINS(refusalOf(file), "needs at least " + std::to_string(bytes.size()));
    }

    void placeholdersSayHowToGetTheFile() {
        for (const char* name : {"whole.gguf", "whole/model.safetensors", "whole/config.json"}) {
            copy("whole");
            writeFile(folder_ / name, "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 269060552\n");
            const std::string shown = fs::path(name).make_preferred().string();
            VERIFY_CONTAINS(refusalOf(folder_ / name), shown + " is a Git LFS pointer");
            VERIFY_CONTAINS(refusalOf(folder_ / name), "git lfs pull");
            writeFile(folder_ / name, "\xEF\xBB\xBF\r\n<!doctype html>\r\n<html><title>A model</title></html>");
            VERIFY_CONTAINS(refusalOf(folder_ / name), shown + " is a saved web page");
        }
    }

    void impostorsAreNamedWithAUsableNeighbour_data() {
        QTest::addColumn<bool>("besideConfig");
        QTest::newRow("in a folder of downloads") << false;
        QTest::newRow("in a GGUF repository, which often has a config.json") << true;
    }
    void impostorsAreNamedWithAUsableNeighbour() {
        QFETCH(bool, besideConfig);
        if (besideConfig)
            writeFile(folder_ / "config.json", R"({"model_type": "llama"})");
        writeFile(folder_ / "old.bin", "tjgg\x03\0\0\0"s);
        writeFile(folder_ / "cut.gguf", readFile(sampleFile("whole.gguf")).substr(0, 2000));
        writeFile(folder_ / "text.gguf", "Not found");
        const std::map<fs::path, std::string> impostors{
            {copy("projector.gguf"), "image projector"}, {copy("adapter.gguf"), "LoRA adapter"},
            {copy("embedder.gguf"), "embedding model"},  {copy("pytorch_model.bin"), "PyTorch file"},
            {folder_ / "old.bin", "old GGML format"},    {folder_ / "text.gguf", "not a model"}};
        for (const auto& [file, kind] : impostors) {
            VERIFY_CONTAINS(refusalOf(file), kind);
            QVERIFY2(refusalOf(file).find("Try ") == std::string::npos, refusalOf(file).c_str());
        }
        copy("whole.gguf");
        for (const auto& [file, kind] : impostors)
            VERIFY_CONTAINS(refusalOf(file), "Try whole.gguf");
    }

    void aFolderWithOneGgufModelOpensIt() {
        const fs::path model = copy("whole.gguf");
        fs::copy(sampleFile("projector.gguf"), folder_ / "mmproj-F16.gguf");
        writeFile(folder_ / "config.json", R"({"model_type": "llama"})");
        QCOMPARE(openCheckpoint(folder_).path, model);
        QCOMPARE(openCheckpoint(folder_ / "config.json").path, model);
        fs::copy(model, folder_ / "another.gguf");
        VERIFY_CONTAINS(refusalOf(folder_), "holds 2 GGUF models");
    }

    void foldersSayWhatTheyLack() {
        VERIFY_CONTAINS(refusalOf(folder_ / "nothing"), "nothing does not exist");
        VERIFY_CONTAINS(refusalOf(folder_), "holds no model");
        fs::copy(sampleFile("whole/model.safetensors"), folder_ / "adapter_model.safetensors");
        VERIFY_CONTAINS(refusalOf(folder_ / "adapter_model.safetensors"), "config.json");
        writeFile(folder_ / "adapter_config.json", "{}");
        VERIFY_CONTAINS(refusalOf(folder_), "LoRA adapter");
        fs::copy(sampleFile("whole/config.json"), folder_);
        VERIFY_CONTAINS(refusalOf(folder_), "LoRA adapter");

        const fs::path model = copy("whole");
        fs::remove(model / "model.safetensors");
        VERIFY_CONTAINS(refusalOf(model), "has no weights");
        fs::copy(sampleFile("pytorch_model.bin"), model);
        VERIFY_CONTAINS(refusalOf(model), "PyTorch");
    }

    void anyPathLoads() {
        const fs::path file = folder_ / u8"Модели" / u8"模型 #1 100% {}" / u8"é.GGUF";
        writeFile(file, readFile(sampleFile("whole.gguf")));
        QCOMPARE(flatLogitsOf(file), flatLogitsOf(sampleFile("whole.gguf")));
        QCOMPARE(openCheckpoint(file.parent_path()).path, file);
        // No relative path leads to another of Windows' drives.
        const QScopeGuard goBack([before = fs::current_path()] { fs::current_path(before); });
        fs::current_path(folder_);
        QVERIFY(fs::equivalent(openCheckpoint(fs::relative(file)).path, file));
        QVERIFY(openCheckpoint(fs::relative(file)).path.is_absolute());
    }

    void aHuggingFaceCacheOfLinksLoads() {
        SKIP_ON_WINDOWS("making a link needs a privilege");
        const fs::path repository = folder_ / "models--owner--minute";
        const fs::path snapshot = repository / "snapshots" / "0123abcd";
        fs::create_directories(snapshot);
        for (int number = 0; const fs::path& file : fs::directory_iterator(sampleFile("sharded"))) {
            const fs::path blob = fs::path("blobs") / std::to_string(number++);
            writeFile(repository / blob, readFile(file));
            fs::create_symlink("../.." / blob, snapshot / file.filename());
        }
        const ModelInfo info = ModelFile(snapshot / "config.json", ModelFile::Use::Tokens).info();
        QCOMPARE(info.name, "minute");
        QCOMPARE(flatLogitsOf(info.path), flatLogitsOf(sampleFile("whole")));
    }

    void whatCannotRunIsNamed() {
        VERIFY_CONTAINS(refusalOf(sampleFile("unknown-type.gguf")), "output.weight as Q8_K");
        VERIFY_CONTAINS(refusalOf(sampleFile("unknown-type.gguf")), "Q8_0");
        VERIFY_CONTAINS(refusalOf(sampleFile("unused-tensor.gguf")), "blk.0.mystery.weight");

        const auto afterChanging = [this](const fs::path& name, std::string_view part, std::string_view replacement) {
            copy(*name.begin());
            replaceIn(folder_ / name, part, replacement);
            return refusalOf(folder_ / name);
        };
        VERIFY_CONTAINS(afterChanging("whole.gguf", "llama", "vicun"), "architecture \"vicun\"");
        VERIFY_CONTAINS(afterChanging("whole.gguf", "GGUF\x03", "GGUF\x09"), "version 9");
        VERIFY_CONTAINS(afterChanging("whole.gguf", "GGUF\x03\0\0\0"s, "GGUF\0\0\0\x03"s), "big-endian");
        VERIFY_CONTAINS(afterChanging("whole.gguf", "ffn_down", "ffn_dawn"), "no tensor blk.0.ffn_down");
        VERIFY_CONTAINS(afterChanging("whole/model.safetensors", "F32", "I32"), "as I32");
        VERIFY_CONTAINS(afterChanging("whole/model.safetensors", "[11,8]", "[12,8]"), "does not match its shape");
        VERIFY_CONTAINS(afterChanging("whole/model.safetensors", "[11,8]", "[8,11]"), "has the shape [8, 11]");
        VERIFY_CONTAINS(afterChanging("whole/config.json", "\"llama\"", "\"vicun\""), "architecture \"vicun\"");
        VERIFY_CONTAINS(afterChanging("whole/config.json", ": 16,", ": 17,"), "call for [17, 8]");
        VERIFY_CONTAINS(afterChanging("whole/config.json", ": 16,", ": \"16\","), "\"intermediate_size\"");
        VERIFY_CONTAINS(afterChanging("whole/config.json", ": 16,", ": 16"), "config.json is not valid JSON");
    }

    void aCorruptHeaderGivesAnErrorOrAModel_data() {
        QTest::addColumn<QString>("name");
        for (const char* name :
             {"files/whole.gguf", "files/split-00002-of-00003.gguf", "files/whole/model.safetensors",
              "files/whole/config.json", "files/sharded/model.safetensors.index.json", "models/llama/model.gguf"})
            QTest::newRow(name) << name;
    }
    void aCorruptHeaderGivesAnErrorOrAModel() {
        QFETCH(QString, name);
        const fs::path original = referenceData(name.toStdString());
        fs::copy(original.parent_path(), folder_);
        const fs::path file = folder_ / original.filename();
        const std::string bytes = readFile(file);
        const std::size_t header = headerSize(file);

        constexpr int trials = 1000;
        constexpr std::string_view likelyTrouble{"\0\1\x7F\x80\xFF-09", 8};
        std::mt19937 random;
        int refused = 0;
        for (int trial = 0; trial < trials; ++trial) {
            std::string corrupt = bytes;
            for (int change = 0; change <= trial % 3; ++change)
                corrupt[random() % header] = trial % 2 == 0 ? likelyTrouble[random() % 8] : static_cast<char>(random());
            writeFile(file, corrupt);
            // Any other exception passes through errorFrom(), and fails the test.
            refused += errorFrom([&] { flatLogitsOf(file); }).empty() ? 0 : 1;
        }
        QVERIFY(refused > 0 && refused < trials);
    }

private:
    fs::path copy(const fs::path& name) const {
        fs::copy(sampleFile(name), folder_ / name, fs::copy_options::overwrite_existing | fs::copy_options::recursive);
        return folder_ / name;
    }

    std::optional<QTemporaryDir> temporary_;
    fs::path folder_;
};

QTEST_GUILESS_MAIN(ModelFilesTest)
#include "model_files_test.moc"
