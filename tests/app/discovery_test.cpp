#include "app/files/model_browser.h"
#include "engine/session/engine.h"
#include "tests/app/library_fixture.h"

#include <QJsonDocument>
#include <QSignalSpy>

using namespace parlor::app;
using namespace parlor::test;

class DiscoveryTest : public QObject, LibraryFixture {
    Q_OBJECT

    void putInCache(const QString& repository, const QString& blob, const QString& name,
                    const QByteArray& bytes) const {
        const QFileInfo link(home_->filePath(repository + "/snapshots/" + name));
        QDir().mkpath(link.path());
        QVERIFY(QFile::link(home_->put(repository + "/blobs/" + blob, bytes), link.filePath()));
    }

private slots:
    void init() { setUp(); }
    void cleanup() { library_.reset(); }

    void findsOtherAppsModelsInPlace() {
        const QByteArray model = contentsOf(tinyModelFile());
        const QString studio = home_->putModel(".lmstudio/models/owner/Tiny-GGUF/Tiny-Q4_K_M.gguf");
        home_->putModel(".local/share/Jan/data/llamacpp/models/Jan-nano/model.gguf");
        home_->putModel(".cache/llama.cpp/owner_repo_é.GGUF");
        home_->put(".cache/llama.cpp/next.gguf.downloadInProgress", "GGUF");
        const QString cache = ".cache/huggingface/hub/models--owner--";
        home_->put(cache + "Cached-GGUF/refs/main", "new");
        putInCache(cache + "Cached-GGUF", "1", "old/Q8/Cached.gguf", model);
        putInCache(cache + "Cached-GGUF", "1", "new/Q8/Cached.gguf", model);
        for (const QFileInfo& file : QDir(tinyModelFolder()).entryInfoList({"*.json", "*.jinja", "*.safetensors"}))
            putInCache(cache + "Folder", file.baseName() + "0", "abc/" + file.fileName(), contentsOf(file.filePath()));
        const QByteArray manifest =
            R"({"layers": [{"mediaType": "application/vnd.ollama.image.license", "digest": "sha256:0"},
            {"mediaType": "application/vnd.ollama.image.model", "digest": "sha256:%"}]})";
        home_->put(".ollama/models/manifests/registry.ollama.ai/library/tiny/1b",
                   QByteArray(manifest).replace('%', "aa"));
        home_->put(".ollama/models/manifests/registry.ollama.ai/library/gone/1b",
                   QByteArray(manifest).replace('%', "ff"));
        home_->put(".ollama/models/manifests-v2/ollama.com/ann/listed/latest",
                   R"({"manifests": [{"digest": "sha256:00"}, {"digest": "sha256:cc"}]})");
        home_->put(".ollama/models/blobs/sha256-cc", QByteArray(manifest).replace('%', "bb"));
        home_->putModel(".ollama/models/blobs/sha256-aa");
        home_->putModel(".ollama/models/blobs/sha256-bb");
        restart();

        QCOMPARE(localNames(), (QStringList{"ann/listed:latest", "Cached", "Folder", "Jan-nano", "owner_repo_é",
                                            "Tiny-Q4_K_M", "tiny:1b"}));
        QCOMPARE(column(local(), LocalModels::Status), QStringList(7, "Fits in memory"));
        QCOMPARE(column(local(), LocalModels::Removable), QStringList(7, "false"));
        QCOMPARE(local()->pathToOpen(5), studio);
        VERIFY_MENTIONS(localRole(LocalModels::Location, "Cached"), "snapshots/new/");
        QVERIFY(localRole(LocalModels::Facts, "Tiny-Q4_K_M")
                    .contains(QRegularExpression(R"(^llama · \d+K · Q4_K_M · \d+ kB · LM Studio$)")));
        QCOMPARE(hub_->requests, QStringList());

        // A blob goes by its model's name everywhere in the window.
        QCOMPARE(parlor::ModelFile(local()->pathToOpen(6).toStdU16String()).info().name, "tiny:1b");
        // Without a link, as on Windows, it has the name in its header, and Jan's file that of its folder.
        const auto nameAt = [this](const char* path) {
            return parlor::ModelFile(home_->filePath(path).toStdU16String()).info().name;
        };
        QCOMPARE(nameAt(".ollama/models/blobs/sha256-aa"), "Llama");
        home_->put(".local/share/Jan/data/llamacpp/models/Jan-nano/model.yml", "");
        QCOMPARE(nameAt(".local/share/Jan/data/llamacpp/models/Jan-nano/model.gguf"), "Jan-nano");
        local()->setCurrent(local()->pathToOpen(6));
        QCOMPARE(localRole(LocalModels::Current, "tiny:1b"), "true");
        local()->setFilter("OLLAMA tiny");
        QCOMPARE(localNames(), QStringList{"tiny:1b"});
    }

    void followsOtherAppsToWhereTheyMoved() {
        home_->put(".lmstudio-home-pointer", home_->filePath("studio").toUtf8() + "\n");
        home_->put("studio/settings.json",
                   QJsonDocument(QJsonObject{{"downloadsFolder", home_->filePath("1")}}).toJson());
        home_->put(".local/share/Jan/settings.json",
                   QJsonDocument(QJsonObject{{"data_folder", home_->filePath("2")}}).toJson());
        qputenv("HF_HOME", "~/3");
        qputenv("LLAMA_CACHE", home_->filePath("4").toUtf8());
        for (const char* file : {"1/o/r/a.gguf", "2/models/r/b.gguf", "3/hub/models--o--r/snapshots/1/c.gguf",
                                 "4/d.gguf", "5/models--o--r/snapshots/1/e.gguf"})
            home_->putModel(file);
        restart();
        QCOMPARE(localNames(), (QStringList{"a", "b", "c", "d"}));
        qputenv("HF_HUB_CACHE", home_->filePath("5").toUtf8());
        restart();
        QCOMPARE(localNames(), (QStringList{"a", "b", "d", "e"}));
    }

    void anAddedFolderShowsModelsAndWhyTheyDoNotRun() {
        const QByteArray model = contentsOf(tinyModelFile());
        home_->put("mine/cut.gguf", model.left(model.size() / 2));
        for (const QString part : {"1", "2", "3"})
            home_->put("mine/split-0000" + part + "-of-00003.gguf",
                       referenceFile("split-0000" + part + "-of-00003.gguf"));
        for (const char* accessory : {"adapter.gguf", "embedder.gguf", "projector.gguf"})
            home_->put(QString("mine/") + accessory, referenceFile(accessory));
        home_->put("mine/mmproj-F16.gguf", "left out by name");
        home_->putModel("mine/deep/whole.gguf");
        QVERIFY(QFile::link(home_->filePath("mine"), home_->filePath("mine/deep/loop")));
        library_->addFolder(home_->filePath("mine"));
        restart();

        QStringList names = localNames();
        QCOMPARE(names.first(), "whole");
        names.sort();
        QCOMPARE(names, (QStringList{"cut", "split", "whole"}));
        QCOMPARE(localRole(LocalModels::Status, "cut"), "Does not run");
        VERIFY_MENTIONS(localRole(LocalModels::Problem, "cut"), "It is incomplete");

        home_->put("mine/whole-too.gguf", model);
        home_->put("mine/deep/whole.gguf", "<html>");
        QFile::remove(home_->filePath("mine/split-00003-of-00003.gguf"));
        restart();
        QCOMPARE(localRole(LocalModels::Status, "whole"), "Does not run");
        VERIFY_MENTIONS(localRole(LocalModels::Problem, "split"), "split-00003-of-00003.gguf is missing");

        library_->removeFolder(home_->filePath("mine"));
        settle();
        QCOMPARE(localNames(), QStringList());
        library_->addFolder(home_->filePath("nowhere"));
        VERIFY_MENTIONS(library_->property("problem").toString(), "nowhere is not a folder");
    }

    void helperFilesAreNotListedAsModels() {
        const QByteArray model = contentsOf(tinyModelFile());
        for (const char* name : {"Eagle-7B", "Qwen-MTP-Q4_K_M", "MTP/Whole-Q8_0", "mtp-Qwen-Q4_0", "dflash-Qwen"})
            home_->putModel(QString("mine/%1.gguf").arg(name));
        home_->put("mine/Cut-MTP-Q4_K_M.gguf", model.left(model.size() / 2));
        // By its architecture; and with the model's own, but without its layers.
        home_->put("mine/Qwen-head.gguf", QByteArray(model).replace("llama", "eagle"));
        home_->put("mine/MTP/Qwen-Q8_0-MTP.gguf", QByteArray(model).replace("blk.0.", "blk.9."));
        library_->addFolder(home_->filePath("mine"));
        settle();
        QCOMPARE(localNames(), (QStringList{"Eagle-7B", "Qwen-MTP-Q4_K_M", "Whole-Q8_0", "Cut-MTP-Q4_K_M"}));
    }

    void browserListsFoldersAndModels() {
        saved(home_->filePath("é.GGUF"), "1234");
        saved(home_->filePath("notes.txt"), "no model");
        saved(home_->filePath("plain/a.gguf"), "");
        saved(home_->filePath("Smol/config.json"), "{}");
        saved(home_->filePath("Smol/model.safetensors"), "");

        ModelBrowser browser;
        const QAbstractItemModelTester tester(&browser);
        const QSignalSpy picked(&browser, &ModelBrowser::picked);
        browser.browseNear(home_->filePath("é.GGUF"));
        QStringList rows;
        for (int row = 0; row < browser.rowCount(); ++row)
            rows << browser.index(row).data(ModelBrowser::Name).toString() + ": " +
                        browser.index(row).data(ModelBrowser::Detail).toString();
        QCOMPARE(rows, (QStringList{"plain: ", "Smol: Model folder", "é.GGUF: 4 bytes"}));

        browser.activate("plain");
        QCOMPARE(browser.folder(), home_->filePath("plain"));
        QVERIFY(picked.isEmpty());
        browser.goUp();
        browser.activate("Smol");
        browser.activate(QUrl::fromLocalFile(home_->filePath("é.GGUF")).toEncoded());
        QCOMPARE(picked.size(), 2);
        QCOMPARE(picked[0][0], home_->filePath("Smol"));
        QCOMPARE(picked[1][0], home_->filePath("é.GGUF"));
    }
};

QTEST_GUILESS_MAIN(DiscoveryTest)
#include "discovery_test.moc"
