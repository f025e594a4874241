#pragma once

#include <QList>

namespace parlor::app {

struct Hit {
    qint64 passage = 0;
    double score = 0;
};

struct WordMatches {
    QList<Hit> hits = {};  ///< With BM25 scores, the best first.
    double wholeScore = 0; ///< Of an ordinary passage that had each of the question's words once.
};

/// One ranking out of two, the best first, without the passages that are not worth the time to read them. `byMeaning`
/// has the cosine of every passage that has a vector, in their order.
QList<Hit> fuse(const WordMatches& byWords, const QList<Hit>& byMeaning);

} // namespace parlor::app
