#pragma once

#include <QList>

namespace parlor::app {

struct Hit {
    qint64 passage = 0;
    double score = 0;
};

/// One ranking out of two, the best first, without the passages that are not worth the time to read them. `byWords`
/// has BM25 scores, the best first. `byMeaning` has the cosine of every passage that has a vector, in their order.
QList<Hit> fuse(const QList<Hit>& byWords, const QList<Hit>& byMeaning);

} // namespace parlor::app
