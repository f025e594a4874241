// search_bench EMBEDDER QUESTIONS.json [COPIES]
//
// Takes a file in SQuAD's format. It indexes the paragraphs, and counts the questions whose own paragraph is among the
// first five, by words alone and with meaning. With COPIES, it instead times searches of so many copies of the index.
#include "app/search/passage_index.h"
#include "engine/session/embedder.h"

#include <QCoreApplication>
#include <QElapsedTimer>
#include <QFile>
#include <QJsonArray>
#include <QJsonDocument>
#include <QTemporaryDir>

#include <fmt/core.h>

using namespace parlor;
using namespace parlor::app;

namespace {

struct Question {
    QString text;
    qint64 passage;
};

struct QuestionSet {
    QList<QStringList> articles;
    QList<Question> questions;
};

QuestionSet readQuestions(const QString& path) {
    QFile file(path);
    if (!file.open(QIODevice::ReadOnly))
        throw Error("The questions cannot be read.");
    QuestionSet set;
    qint64 passage = 0;
    for (const QJsonValue article : QJsonDocument::fromJson(file.readAll())["data"].toArray()) {
        QStringList& paragraphs = set.articles.emplace_back();
        for (const QJsonValue paragraph : article["paragraphs"].toArray()) {
            paragraphs << paragraph["context"].toString();
            ++passage;
            for (const QJsonValue question : paragraph["qas"].toArray())
                set.questions << Question{question["question"].toString(), passage};
        }
    }
    return set;
}

/// The copies share their vectors, which would otherwise take an hour to make.
qint64 fill(PassageIndex& index, const QuestionSet& set, Embedder& embedder, int copies) {
    constexpr int step = 16;
    std::vector<std::vector<float>> vectors;
    qint64 passages = 0;
    for (int copy = 0, file = 0; copy < copies; ++copy) {
        for (const QStringList& paragraphs : set.articles) {
            QList<Piece> pieces;
            for (const QString& paragraph : paragraphs)
                pieces << Piece{paragraph};
            index.store({QString::number(file++), {}, "text"}, 0, pieces);
        }
        std::size_t done = 0;
        for (PassageIndex::Texts next; !(next = index.textsWithoutVectors(step)).texts.empty();
             done += next.texts.size()) {
            if (copy == 0)
                for (const Embedding& embedding : embedder.embed(next.texts, Embedder::Purpose::Passage))
                    vectors.push_back(embedding.vector);
            index.storeVectors(next.first, std::span(vectors).subspan(done, next.texts.size()));
        }
        passages += static_cast<qint64>(done);
    }
    return passages;
}

std::vector<float> queryVector(Embedder& embedder, const Question& question) {
    const std::string text = question.text.toStdString();
    return embedder.embed({&text, 1}, Embedder::Purpose::Query).front().vector;
}

void countRight(PassageIndex& index, const QuestionSet& set, Embedder& embedder) {
    double byWords = 0;
    double withMeaning = 0;
    const double share = 100.0 / static_cast<double>(set.questions.size());
    for (const Question& question : set.questions) {
        const auto scoreWith = [&](const std::vector<float>& vector) {
            return std::ranges::count(index.rank(question.text, vector).mid(0, 5), question.passage, &Hit::passage) > 0
                       ? share
                       : 0;
        };
        byWords += scoreWith({});
        withMeaning += scoreWith(queryVector(embedder, question));
    }
    fmt::print("{} questions. Among the first five: {:.1f}% by words, {:.1f}% with meaning\n", set.questions.size(),
               byWords, withMeaning);
}

void timeSearches(PassageIndex& index, const QuestionSet& set, Embedder& embedder) {
    std::vector<qint64> times;
    for (qsizetype at = 0; at < set.questions.size(); at += set.questions.size() / 100 + 1) {
        QElapsedTimer timer;
        timer.start();
        const Question& question = set.questions[at];
        for (const Hit& hit : index.rank(question.text, queryVector(embedder, question)))
            index.passageOf(hit);
        times.push_back(timer.elapsed());
    }
    std::ranges::sort(times);
    fmt::print("{} searches: median {} ms, slowest {} ms\n", times.size(), times[times.size() / 2], times.back());
}

} // namespace

int main(int argc, char** argv) try {
    const QCoreApplication application(argc, argv);
    const QStringList arguments = QCoreApplication::arguments();
    if (arguments.size() < 3)
        throw Error("Usage: search_bench EMBEDDER QUESTIONS.json [COPIES]");
    Embedder embedder{EmbedderFile(arguments[1].toStdString())};
    const QuestionSet set = readQuestions(arguments[2]);
    const QTemporaryDir folder;
    PassageIndex index(folder.filePath("index.sqlite"));
    QElapsedTimer timer;
    timer.start();
    const qint64 passages = fill(index, set, embedder, std::max(arguments.value(3).toInt(), 1));
    fmt::print("{} passages indexed in {} ms\n", passages, timer.elapsed());
    arguments.size() > 3 ? timeSearches(index, set, embedder) : countRight(index, set, embedder);
    return 0;
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
