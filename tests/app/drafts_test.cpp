#include "app/library/core/drafts.h"
#include "app/storage/paths.h"
#include "tests/app/temporary_home.h"
#include "tests/engine/models/model_copy.h"
#include "tests/engine/models/reference_run.h"
#include "tests/support/test_data.h"

#include <QTest>

using namespace parlor;
using namespace parlor::test;
namespace fs = std::filesystem;

class DraftsTest : public QObject {
    Q_OBJECT

    fs::path putInLibrary(const fs::path& source, const QString& name) const {
        const fs::path path = app::pathOf(home_->filePath(".lmstudio/models/owner/" + name));
        create_directories(path.parent_path());
        fs::copy(source, path);
        return path;
    }

    fs::path putWithTokenizer(const std::string& model, const QString& name, bool asFloats = false) const {
        const ModelCopy copy(model);
        copy.addTokenizer();
        if (asFloats)
            copy.editTensors("embed", [](std::span<float>) {});
        return putInLibrary(copy.path(), name);
    }

    static std::string drafterOf(const fs::path& model, LoadOptions options = {}) {
        options.findDraft = app::findDraft;
        return Engine(ModelFile(model, ModelFile::Use::Tokens), options).info().drafter;
    }

    std::unique_ptr<TemporaryHome> home_;

private slots:
    void init() { home_ = std::make_unique<TemporaryHome>(); }

    void aModelIsPairedWithAMuchSmallerOneOfItsVocabulary() {
        const fs::path large = putWithTokenizer("llama", "Large", true);
        putWithTokenizer("llama", "Half");
        putInLibrary(tinyModel("gemma3_text"), "No tokenizer");
        home_->put(".lmstudio/models/owner/Broken/broken.gguf", "GGUF");
        if (!isWindows())
            fs::create_symlink("modules.json", putWithTokenizer("gemma3_text", "Looping link") / "modules.json");
        const fs::path foreign = putWithTokenizer("gemma3_text", "Other words") / "tokenizer.json";
        std::string words = readFile(foreign);
        for (const char* digit : {"\"1\"", "\"2\"", "\"3\"", "\"4\"", "\"5\""})
            words.replace(words.find(digit), 1, "\"x");
        writeFile(foreign, words);
        QCOMPARE(drafterOf(large), "");

        const fs::path small = putWithTokenizer("gemma3_text", "Small");
        QCOMPARE(drafterOf(large), "Small");
        QCOMPARE(drafterOf(small), "");
        QCOMPARE(drafterOf(large, {.guesses = false}), "");
        QCOMPARE(drafterOf(large, {.context = 2'000'000'000}), "");
        const ModelFile chosen(large);
        QCOMPARE(drafterOf(large, {.draft = &chosen}), "Large");
        QCOMPARE(drafterOf(putWithTokenizer("qwen35", "With a head", true)), "With a head");
    }

    void aHeadIsFoundBesideItsModel_data() {
        QTest::addColumn<QString>("name");
        for (const char* name : {"mtp-gemma", "MTP/gemma-Q8_0", "gemma-it-assistant.Q8_0"})
            QTest::addRow("%s", name) << name;
    }

    void aHeadIsFoundBesideItsModel() {
        QFETCH(QString, name);
        const fs::path model = putInLibrary(tinyModel("gemma4") / "model.gguf", "Gemma/gemma.gguf");
        putInLibrary(referenceData("heads/mtp-qwen35.gguf"), "Gemma/mtp-another.gguf");
        QCOMPARE(drafterOf(model), "");
        const fs::path head =
            putInLibrary(referenceData("heads/gemma4_assistant/model.gguf"), "Gemma/" + name + ".gguf");
        QCOMPARE(drafterOf(model), head.stem().string());
    }

    void anAssistantsFolderIsFoundInTheLibrary() {
        putInLibrary(referenceData("heads/gemma4_assistant"), "Assistant");
        QCOMPARE(drafterOf(tinyModel("gemma4")), "Assistant");
    }
};

QTEST_GUILESS_MAIN(DraftsTest)
#include "drafts_test.moc"
