#include "app/search/index_worker.h"
#include "app/search/indexer.h"
#include "app/search/vectors.h"
#include "tests/app/fixtures.h"

#include <QDirIterator>
#include <QTemporaryDir>

using namespace parlor;
using namespace parlor::app;
using namespace parlor::test;

class SearchTest : public QObject {
    Q_OBJECT

    std::unique_ptr<QTemporaryDir> home_;
    std::unique_ptr<IndexWorker> worker_;
    Project project_;
    IndexStatus status_;

    static QString embedderPath(const char* name) {
        return QString::fromStdString((referenceData("embedders") / name).string());
    }

    void put(const QString& name, const QByteArray& bytes) const {
        const QFileInfo file(home_->filePath("Notes/" + name));
        QDir().mkpath(file.path());
        writeFile(file.filePath().toStdString(), bytes.toStdString());
    }

    void restart() {
        worker_.reset();
        worker_ = std::make_unique<IndexWorker>([this](ProjectId, const IndexStatus& status) { status_ = status; });
        worker_->setFolder(home_->filePath("index"));
    }

    /// Returns how many steps it took.
    int catchUp(int most = 10'000) {
        worker_->follow(project_);
        int steps = 0;
        for (; worker_->hasWork() && steps < most; ++steps)
            worker_->step({});
        return steps;
    }

    SearchRequest request(const QString& question) const {
        return {.question = question, .tokens = 1000, .count = TokenCounter().function(), .project = project_};
    }

    QStringList namesFor(const QString& question) const {
        QStringList names;
        for (const Attachment& excerpt : worker_->search(request(question)).excerpts)
            names << excerpt.name;
        return names;
    }

    QByteArray indexBytes() const {
        QByteArray bytes;
        for (QDirIterator files(home_->filePath("index"), QDir::Files); files.hasNext();)
            bytes += contentsOf(files.next());
        return bytes;
    }

private slots:
    void init() {
        QLocale::setDefault(QLocale("en_US"));
        worker_.reset();
        home_ = std::make_unique<QTemporaryDir>();
        project_ = {.id = 1, .sources = {home_->filePath("Notes")}};
        put("harbour.txt", "Ships unload timber in the harbour.");
        put("week 2/tower.md", "# Tower\n\nThe lighthouse stands on a rock.");
        restart();
    }

    void aPassageIsCitedByItsFileAndLines() {
        const Attachments found = worker_->search(request("Where do lighthouses stand?")).excerpts;
        QCOMPARE(found.size(), 1);
        QCOMPARE(found[0].name, "Notes/week 2/tower.md");
        QCOMPARE(found[0].text, "[Lines 1-3]\n# Tower\n\nThe lighthouse stands on a rock.");
        QCOMPARE(namesFor("week"), QStringList{"Notes/week 2/tower.md"});
        QCOMPARE(namesFor(R"("timber" NEAR( * ^ -x:)"), QStringList{"Notes/harbour.txt"});
    }

    void whatIsHiddenOrInstalledIsNotRead() {
        for (const char* name : {".env", ".git/config", "node_modules/a.js", "env/pyvenv.cfg", "~$open.docx"})
            put(name, "timber");
        QVERIFY(QFile::link(home_->filePath("Notes"), home_->filePath(isWindows() ? "Notes/loop.lnk" : "Notes/loop")));
        project_.sources << home_->filePath("Notes/harbour.txt");
        QCOMPARE(namesFor("timber"), QStringList{"Notes/harbour.txt"});
    }

    void onlyChangedFilesAreReadAgain() {
        worker_->setEmbedder(embedderPath("bert"));
        constexpr int scanAndEnd = 2;
        QCOMPARE(catchUp(), scanAndEnd + 2 + 2);
        QCOMPARE(status_.embeddedPassages, 2);
        restart();
        worker_->setEmbedder(embedderPath("bert"));
        QCOMPARE(catchUp(), scanAndEnd);
        put("harbour.txt", "Ships unload granite in the old harbour.");
        QCOMPARE(catchUp(), scanAndEnd + 1 + 1);

        // Saved again with the same text, it keeps its vectors.
        put("harbour.txt", "\xEF\xBB\xBFShips unload granite in the old harbour.");
        QCOMPARE(catchUp(), scanAndEnd + 1);
        worker_->setEmbedder(embedderPath("xlm_roberta"));
        QCOMPARE(catchUp(), scanAndEnd + 2);
    }

    void anEndMidwayLosesNoFinishedFile() {
        for (int file = 0; file < 10; ++file)
            put(QString("%1.txt").arg(file), "Note " + QByteArray::number(file));
        catchUp(1 + 7);
        // As after a kill, the log has not been written into the file.
        const QTemporaryDir copy;
        for (const QFileInfo& file : QDir(home_->filePath("index")).entryInfoList(QDir::Files))
            QVERIFY(QFile::copy(file.filePath(), copy.filePath(file.fileName())));
        restart();
        worker_->setFolder(copy.path());
        QCOMPARE(catchUp(), 2 + 5);
        QCOMPARE(status_.files, 12);
    }

    void whatIsRemovedLeavesNoTrace() {
        put("diary.txt", QByteArray("Zyxwvut is a secret. ").repeated(500));
        catchUp();
        QVERIFY(indexBytes().contains("Zyxwvut") && indexBytes().contains("yxwvut"));
        QVERIFY(QFile::remove(home_->filePath("Notes/diary.txt")));
        put("harbour.txt", "Boats come and go.");
        QCOMPARE(namesFor("Zyxwvut timber"), QStringList());
        catchUp();
        for (const char* trace : {"xwvut", "diary", "imber"})
            QVERIFY2(!indexBytes().contains(trace), trace);
        QCOMPARE(namesFor("boats"), QStringList{"Notes/harbour.txt"});
        worker_->forgetProject(project_.id);
        QCOMPARE(indexBytes(), "");
    }

    void whatCannotBeReadIsListedWithItsReason() {
        put("broken.pdf", "%PDF-1.4 and no more");
        project_.sources << home_->filePath("Gone");
        catchUp();
        QCOMPARE(status_.files, 2);
        QCOMPARE(status_.failedFiles, 2);
        VERIFY_MENTIONS(status_.problems.value(0).reason, "not there");
        QCOMPARE(status_.problems.value(1).name, "Notes/broken.pdf");
        VERIFY_MENTIONS(status_.problems.value(1).reason, "damaged");
    }

    void photosAreCountedInOneLine() {
        for (const char* name : {"a.JPG", "b.png", "Thumbs.db"})
            put(name, QByteArray(9, 0));
        catchUp();
        QCOMPARE(status_.failedFiles, 0);
        QCOMPARE(status_.problems.size(), 1);
        QCOMPARE(status_.problems.value(0).name, "2 pictures");
    }

    void aFileDuringWhichParlorEndedTwiceIsLeftOut() {
        catchUp();
        put("fatal.txt", "Words.");
        for (int end = 0; end < 2; ++end)
            PassageIndex(home_->filePath("index/project-1.sqlite")).beginAttempt(home_->filePath("Notes/fatal.txt"));
        catchUp();
        VERIFY_MENTIONS(status_.problems.value(0).reason, "twice ended");
    }

    void aDamagedIndexIsMadeAgain() {
        catchUp();
        writeFile(home_->filePath("index/project-1.sqlite").toStdString(), std::string(50'000, 'x'));
        QCOMPARE(namesFor("timber"), QStringList{"Notes/harbour.txt"});
    }

    void withoutItsFolderAChatIsStillSearched() {
        worker_->setFolder(home_->filePath("Notes/harbour.txt/index"));
        VERIFY_MENTIONS(worker_->search(request("timber")).error, "could not be searched");
        SearchRequest ofChat = request("ferry");
        ofChat.project = {};
        ofChat.documents = {{"times.txt", "The ferry leaves at noon."}};
        QCOMPARE(worker_->search(ofChat).excerpts.value(0).name, "times.txt");
    }

    void aBrokenEmbeddingModelLeavesWordsAndSaysSo() {
        worker_->setEmbedder(home_->filePath("gone.gguf"));
        const SearchResult result = worker_->search(request("timber"));
        QCOMPARE(result.excerpts.size(), 1);
        VERIFY_MENTIONS(result.notices.value(0), "gone.gguf does not exist");
    }

    void meaningFindsWhatWordsCannot() {
        // FTS5 takes a space of no width for a gap, and the model's tokenizer drops it.
        put("signs.txt", "kee\u200Bper sta\u200Birs nig\u200Bht cli\u200Bmbed");
        QCOMPARE(namesFor("keeper stairs night climbed"), QStringList());
        worker_->setEmbedder(embedderPath("bert"));
        QCOMPARE(namesFor("keeper stairs night climbed").value(0), "Notes/signs.txt");
        QCOMPARE(namesFor("Thanks!"), QStringList());
    }

    void aQuestionDoesNotWaitForManyVectorsAndSaysSo() {
        put("long.txt", QByteArray("The keeper climbed the stairs. ").repeated(3000));
        catchUp();
        worker_->setEmbedder(embedderPath("bert"));
        const SearchResult early = worker_->search(request("timber"));
        QCOMPARE(early.excerpts.value(0).name, "Notes/harbour.txt");
        VERIFY_MENTIONS(early.notices.value(0), "by their words alone");
        catchUp();
        QCOMPARE(worker_->search(request("timber")).notices, QStringList());
    }

    void aMessageThatMatchesOnlyTheProjectIsLeftToTheFileThatItBrings() {
        SearchRequest both = request("Summarise the timber");
        both.documents = {{"times.txt", "Ferries leave at noon."}};
        QVERIFY(!worker_->search(both).excerpts.isEmpty());
        both.bringsDocuments = true;
        QVERIFY(worker_->search(both).excerpts.isEmpty());
    }

    void aChanceMatchOfWordsCountsForLittle() {
        const QList<Hit> cosines{{1, 0.8}, {2, 0.9}, {3, 0.1}};
        QCOMPARE(fuse({{{1, 9}}, 10}, cosines).value(0).passage, 1);
        QCOMPARE(fuse({{{1, 1}}, 10}, cosines).value(0).passage, 2);
    }

    void aPassageThatBothRankingsLikeComesFirst() {
        const QList<Hit> hits = fuse({{{1, 10}, {2, 9}, {5, 8}}, 10}, {{1, 0.70}, {2, 0.88}, {3, 0.90}, {4, 0.60}});
        QCOMPARE(hits.value(0).passage, 2);
        // One that has no vector yet is judged by its words.
        QCOMPARE(hits.value(1).passage, 5);
        QCOMPARE(std::ranges::count(hits, 4, &Hit::passage), 0);
    }

    void packingKeepsTheCosine() {
        const QByteArray packed = packVector(std::vector{3.0F, -4.0F, 0.0F});
        QCOMPARE_LT(std::abs(CosineMeter(std::vector{0.0F, -2.0F, 0.0F}).cosineWith(packed.data()) - 0.8), 0.005);
        QCOMPARE(CosineMeter(std::vector(3, 0.0F)).cosineWith(packed.data()), 0);
    }

    void indexingWaitsForTheEngineAndASearchDoesNot() {
        std::atomic<int> looks = 0;
        std::atomic<bool> isBusy = true;
        Indexer indexer([&] { return ++looks > 0 && isBusy; });
        int reports = 0;
        connect(&indexer, &Indexer::progressed, &indexer, [&] { ++reports; });
        indexer.follow(project_);
        WAIT_UNTIL(looks > 2);
        QCOMPARE(reports, 0);
        QCOMPARE(indexer.search(request("timber")).result().excerpts.size(), 1);
        isBusy = false;
        WAIT_UNTIL(reports > 0);
    }
};

QTEST_GUILESS_MAIN(SearchTest)
#include "search_test.moc"
