// Has an off-screen window index a project of made-up text, and then times its searches. Embedding that much would take
// an hour, so the model embeds for 20 seconds and the other passages get random vectors.
// Usage: project_bench EMBEDDER FILES PASSAGES_IN_A_FILE

#include "app/desktop/desktop.h"
#include "app/search/passage_index.h"
#include "engine/session/embedder.h"
#include "tests/bench/window_support.h"

#include <QGuiApplication>
#include <QStandardPaths>
#include <QTest>

#include <spdlog/spdlog.h>

#include <fstream>

using namespace parlor;
using namespace parlor::app;

namespace {

constexpr int sentencesInPassage = 8;

qint64 residentMegabytes() {
    qint64 pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return pages * 4096 / 1'000'000;
}

/// Runs the window until `isDone`, and prints how long that took and the longest that it did not answer.
void watch(const char* name, const std::function<bool()>& isDone) {
    QElapsedTimer whole;
    whole.start();
    qint64 longestPause = 0;
    for (qint64 last = 0; !isDone(); last = whole.elapsed()) {
        QTest::qWait(5);
        longestPause = std::max(longestPause, whole.elapsed() - last);
    }
    fmt::print("{}: {} ms, longest pause {} ms, then {} MB resident\n", name, whole.elapsed(), longestPause,
               residentMegabytes());
}

void fillWithRandomVectors(int dimensions) {
    PassageIndex index(QStandardPaths::writableLocation(QStandardPaths::CacheLocation) + "/search/project-1.sqlite");
    std::mt19937 random;
    std::normal_distribution<float> normal;
    for (PassageIndex::Texts next; !(next = index.textsWithoutVectors(16)).texts.empty();) {
        std::vector vectors(next.texts.size(), std::vector<float>(dimensions));
        for (std::vector<float>& vector : vectors)
            std::ranges::generate(vector, [&] { return normal(random); });
        index.storeVectors(next.first, vectors);
    }
}

} // namespace

int main(int argc, char** argv) try {
    if (argc != 4)
        throw Error("Usage: project_bench EMBEDDER FILES PASSAGES_IN_A_FILE");
    const QTemporaryDir home;
    bench::runOffScreenIn(home.path());
    const QGuiApplication application(argc, argv);
    spdlog::set_level(spdlog::level::warn);
    const QStringList arguments = QGuiApplication::arguments();
    const int files = arguments[2].toInt();
    const Project project{.id = 1, .sources = {home.filePath("notes")}};
    QDir().mkpath(project.sources.first());
    bench::Writer writer;
    for (int file = 0; file < files; ++file)
        std::ofstream(home.filePath(QString("notes/%1.txt").arg(file)).toStdString())
            << writer.sentences(sentencesInPassage * arguments[3].toInt()).toStdString();

    Desktop desktop;
    desktop.show();
    IndexStatus status;
    QObject::connect(&desktop.indexer(), &Indexer::progressed,
                     [&](ProjectId, const IndexStatus& now) { status = now; });
    desktop.projects().add();
    watch("Starting", [&] { return !desktop.library().local()->isSearching(); });
    QTest::qWait(500);
    desktop.projects().current()->addSource(project.sources.first());
    watch("Reading", [&] { return status.files == files && !status.isWorking; });
    desktop.indexer().setEmbedder(arguments[1]);
    watch("Embedding",
          [&, end = QDeadlineTimer(20'000)] { return end.hasExpired() || status.embeddedPassages == status.passages; });
    fmt::print("{} of {} passages embedded\n", status.embeddedPassages, status.passages);
    desktop.indexer().setEmbedder({});
    watch("Pausing", [&] { return !status.isWorking; });
    fillWithRandomVectors(EmbedderFile(arguments[1].toStdString()).info().dimensions);
    desktop.indexer().setEmbedder(arguments[1]);

    bench::report(
        "Search (median, longest ms)", [] { QTest::qWait(500); },
        [&](int) {
            const SearchRequest request{.question = writer.sentences(1),
                                        .tokens = 1536,
                                        .count = TokenCounter().function(),
                                        .project = project};
            return desktop.indexer().search(request).result().excerpts.size();
        });
    return 0;
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
