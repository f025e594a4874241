#include "app/search/ranking.h"

#include <QHash>

#include <algorithm>

namespace parlor::app {
namespace {

constexpr qsizetype mostHits = 50;
constexpr double meaningWeight = 0.5;
constexpr double convincingShare = 0.5;
/// Of the best score.
constexpr double leastShare = 0.25;
/// Every passage has some cosine with a question, so more is asked where meaning counts.
constexpr double leastShareWithMeaning = 0.65;

} // namespace

QList<Hit> fuse(const WordMatches& byWords, const QList<Hit>& byMeaning) {
    QHash<qint64, double> wordShares;
    const double best = byWords.hits.value(0).score;
    for (const Hit& hit : byWords.hits)
        wordShares[hit.passage] = hit.score / best;
    // Where even the best passage has few of the question's words, they are a chance match and count for less.
    const double trust = best > 0 ? best / std::max(best, convincingShare * byWords.wholeScore) : 0;
    QList<Hit> nearest(std::min(mostHits, byMeaning.size()));
    std::ranges::partial_sort_copy(byMeaning, nearest, std::greater(), &Hit::score, &Hit::score);
    for (const Hit& hit : std::as_const(nearest))
        wordShares.insert(hit.passage, wordShares.value(hit.passage));

    // Each model has its own range of cosines, so they count from their mean up to their best.
    double mean = 0;
    for (const Hit& hit : byMeaning)
        mean += hit.score / static_cast<double>(byMeaning.size());
    const double range = nearest.value(0).score - mean;

    QList<Hit> hits;
    for (const auto& [passage, words] : wordShares.asKeyValueRange()) {
        const auto found = std::ranges::lower_bound(byMeaning, passage, {}, &Hit::passage);
        const bool hasVector = found != byMeaning.end() && found->passage == passage;
        const double meaning = !hasVector ? words : range > 1e-6 ? std::max(0.0, (found->score - mean) / range) : 1;
        hits << Hit{passage, (1 - meaningWeight) * trust * words + meaningWeight * meaning};
    }
    std::ranges::sort(hits, {}, [](const Hit& hit) { return std::pair(-hit.score, hit.passage); });
    const double least = hits.value(0).score * (byMeaning.isEmpty() ? leastShare : leastShareWithMeaning);
    hits.removeIf([least](const Hit& hit) { return hit.score < least; });
    return hits.mid(0, mostHits);
}

} // namespace parlor::app
