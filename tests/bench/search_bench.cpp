// Indexes the paragraphs of a file in SQuAD's format, and counts the questions whose own paragraph is among the first
// five, by words alone and with meaning.
// Usage: search_bench EMBEDDER QUESTIONS.json

#include "app/search/passage_index.h"
#include "app/search/question_vector.h"

#include <QCoreApplication>
#include <QFile>
#include <QJsonArray>
#include <QJsonDocument>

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

void fill(PassageIndex& index, const QuestionSet& set, Embedder& embedder) {
    for (int file = 0; const QStringList& paragraphs : set.articles) {
        QList<Piece> pieces;
        for (const QString& paragraph : paragraphs)
            pieces << Piece{paragraph};
        index.store({QString::number(file++), {}, "text"}, 0, pieces);
    }
    for (PassageIndex::Texts next; !(next = index.textsWithoutVectors(16)).texts.empty();) {
        std::vector<std::vector<float>> vectors;
        for (const Embedding& embedding : embedder.embed(next.texts, Embedder::Purpose::Passage))
            vectors.push_back(embedding.vector);
        index.storeVectors(next.first, vectors);
    }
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
        withMeaning += scoreWith(questionVector(embedder, question.text));
    }
    fmt::print("{} questions. Among the first five: {:.1f}% by words, {:.1f}% with meaning\n", set.questions.size(),
               byWords, withMeaning);
}

} // namespace

int main(int argc, char** argv) try {
    const QCoreApplication application(argc, argv);
    const QStringList arguments = QCoreApplication::arguments();
    if (arguments.size() < 3)
        throw Error("Usage: search_bench EMBEDDER QUESTIONS.json");
    Embedder embedder{EmbedderFile(arguments[1].toStdString())};
    const QuestionSet set = readQuestions(arguments[2]);
    PassageIndex index({});
    fill(index, set, embedder);
    countRight(index, set, embedder);
    return 0;
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
