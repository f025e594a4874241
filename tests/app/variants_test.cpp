#include "app/library/core/prospects.h"
#include "app/library/core/variants.h"

#include <QJsonArray>
#include <QJsonObject>
#include <QTest>

using namespace parlor::app;

namespace {

/// From "name:megabytes name …", where a file of no given size has 1,000.
QList<Variant> variantsOf(const QString& files, const QString& repository = "owner/Model-GGUF") {
    QJsonArray listing;
    for (const QString& file : files.split(u' '))
        listing << QJsonObject{{"type", "file"},
                               {"path", file.section(u':', 0, 0) + ".gguf"},
                               {"size", 1'000'000 * (file.contains(u':') ? file.section(u':', 1).toLongLong() : 1000)}};
    return variantsIn(listing, repository);
}

QString fileOf(const Variant* variant) {
    return variant != nullptr ? variant->files.first().path.chopped(5) : "";
}

} // namespace

/// Which of a repository's files are models, and which of those is taken. The names follow publishers' habits.
class VariantsTest : public QObject {
    Q_OBJECT

private slots:
    void helperFilesAreNotModels_data() {
        QTest::addColumn<QString>("models");
        QTest::addColumn<QString>("helpers");
        const auto row = [](const char* name, const char* models, const char* helpers) {
            QTest::newRow(name) << models << helpers;
        };
        row("by a prefix", "m-Q8_0", "mtp-m-Q4_0 eagle3-m-Q4_K_M dflash-m-Q8_0 dspark-m-Q4_K_S MTP-m draft-m-Q4_0");
        row("by a folder", "m-UD-Q4_K_XL", "MTP/m-Q4_0 MTP/m-Q8_0-MTP EAGLE3/m-Q4_K_M drafts/m-Q4_0 lora/a-F16");
        row("of older kinds", "m.Q8_0", "mmproj-F16 m.mmproj-Q8_0 imatrix_unsloth m.imatrix m-imatrix:5 m-LoRA-F16:80");
        row("by a word and their size", "m-IQ2_M:3000 m-Q8_0:9000",
            "m-mtp-BF16:4200 m-Q4_0-MTP:90 m-DFlash-Q4_K_M:600 m-assistant.Q4_K_M:300 m-DRAFT-0.6B-Q4_0:400");
        row("beside a model that has the word", "m-mtp-kl-Q4_K_M:6410 m-mtp-kl-Q8_0:9110",
            "mtp-m-mtp-kl-Q8_0:2260 m-mtp-kl-eagle3-Q4_0:500");
        row("with and without a head", "m-MTP-Q4_K_M:5900 m-Q4_K_M:5600 m-Q8_0:9500", "mmproj-m-BF16");
        row("in two sizes", "m-27B-MTP-Q4_K_M:17000 m-4B-MTP-Q4_K_M:2500", "mtp-m-Q8_0");
        row("in a folder that has the word", "m-MTP-Q8_0/m-MTP-Q8_0 m-Q4_K_M", "MTP/m-Q8_0");
        row("named by everyday words", "Eagle-7B-Q4_K_M:4500 Eagle-7B-Q8_0:8000", "draft-Eagle-Q4_0:300");
        row("made with a matrix", "imatrix/m-Q4_0 m-Q4_K_M-imatrix m.Q5_K_M.imatrix", "imatrix");
    }

    void helperFilesAreNotModels() {
        QFETCH(QString, models);
        QFETCH(QString, helpers);
        QStringList found;
        for (const Variant& variant : variantsOf(models + u' ' + helpers))
            found << fileOf(&variant);
        found.sort();
        QCOMPARE(found.join(u' '), models.remove(QRegularExpression(R"(:\d+)")));
    }

    void gemmasPredictionHeadAndProjectorComeWithIt() {
        const auto variants = variantsOf("gemma-4-E4B-it-Q4_K_M:5000 gemma-4-12b-it-Q8_0:12000 mtp-gemma-4-E4B-it:60 "
                                         "MTP/mtp-gemma-4-E4B-it-Q8_0:100 mmproj-F32:1800 mmproj-F16:900");
        QCOMPARE(variants.size(), 2);
        QCOMPARE(variants[0].files.size(), 3);
        QCOMPARE(variants[0].files[1].path, "mtp-gemma-4-E4B-it.gguf");
        QCOMPARE(variants[1].files.size(), 2);
        QCOMPARE(variants[1].files[1].path, "mmproj-F16.gguf");
        QVERIFY(findVariant(variants, "mtp-gemma-4-E4B-it.gguf") == nullptr);
    }

    void aProjectorComesOnlyWithItsOwnModelAndOnlyIfItWouldRun() {
        const auto variants = variantsOf("Qwen3-VL-2B-Q8_0:2000 Qwen3-VL-4B-Q4_0:3000 mmproj-Qwen3-VL-4B-Q8_0:400");
        QCOMPARE(variants[0].files.size(), 1);
        QCOMPARE(variants[1].files.size(), 2);
        QCOMPARE(variantsOf("Ministral-3-3B-Q4_0 mmproj-F16").at(0).files.size(), 1);
    }

    void aRepositorysOwnNameMarksNoHelper() {
        QCOMPARE(variantsOf("eagle-7b.Q4_K_M ggml-model-f16", "owner/Eagle-7B").size(), 2);
        QCOMPARE(variantsOf("mtp-m-Q4_0").size(), 0);
    }

    void takesTheQuantizationHoweverItIsSpelt_data() {
        QTest::addColumn<QString>("files");
        QTest::addColumn<QString>("choice");
        QTest::addColumn<QString>("taken");
        const auto row = [](const char* files, const char* choice, const char* taken) {
            QTest::addRow("%s of %s", choice, files) << files << choice << taken;
        };
        const char* unsloth = "m-UD-Q4_K_M m-UD-Q4_K_XL m-Q8_0";
        row(unsloth, "", "m-UD-Q4_K_M");
        row(unsloth, "Q4_K_M", "m-UD-Q4_K_M");
        row(unsloth, "q4_k_xl", "m-UD-Q4_K_XL");
        row(unsloth, "UD-Q4_K_XL", "m-UD-Q4_K_XL");
        row(unsloth, "Q4_K", "");
        row(unsloth, "Q4_K_M.gguf", "");
        row("m-UD-Q4_K_M m-Q4_K_M", "Q4_K_M", "m-Q4_K_M");
        row("m-Q4_K_M", "UD-Q4_K_M", "");
        row("m-UD-IQ2_M m-UD-Q4_K_XL m-UD-Q2_K_XL m-Q8_0", "", "m-UD-Q4_K_XL");
        row("m-UD-Q2_K_XL:1 m-UD-Q8_K_XL:8 m-UD-Q6_K_XL:6", "", "m-UD-Q6_K_XL");
        row("UD-Q4_K_M/m-UD-Q4_K_M-00001-of-00001 m-Q8_0", "Q4_K_M", "UD-Q4_K_M/m-UD-Q4_K_M-00001-of-00001");
        row("m.i1-Q4_K_M m.i1-Q6_K", "i1-Q4_K_M", "m.i1-Q4_K_M");
        row("m-q4km m-q8_0", "", "m-q4km");
        row("m-Q4-K-M m-Q4-K-S", "Q4_K_M", "m-Q4-K-M");
        row("m-q4 m-Q8_0 m-fp16", "", "m-q4");
        row("m-IQ4_NL m-Q8_0", "", "m-IQ4_NL");
        row("m-Q4_K_P m-Q8_K_P", "", "m-Q4_K_P");
        row("m-IQ4_XS m-Q4_0", "Q4_XS", "");
        row("m-Q4_0_4_4 m-Q8_0", "", "m-Q8_0");
        row("m-MXFP4_MOE m-Q4_K_M", "", "m-Q4_K_M");
        row("m-mxfp4 m-Q4_K_M", "", "m-mxfp4");
    }

    void takesTheQuantizationHoweverItIsSpelt() {
        QFETCH(QString, files);
        QFETCH(QString, choice);
        const QList<Variant> variants = variantsOf(files);
        QTEST(fileOf(choice.isEmpty() ? &usualVariant(variants) : findVariant(variants, choice)), "taken");
    }

    void theHubsWordOnAHelperIsNoWarning() {
        for (const char* architecture : {"clip", "eagle3", "dflash", "gemma4-assistant"})
            QCOMPARE(warningFor("Q4_K_M", 1, {{"gguf", QJsonObject{{"architecture", architecture}}}}), "");
    }
};

QTEST_GUILESS_MAIN(VariantsTest)
#include "variants_test.moc"
