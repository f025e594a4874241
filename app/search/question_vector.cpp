#include "app/search/question_vector.h"

#include <cmath>
#include <numeric>

namespace parlor::app {

/// A passage that the model cannot read, such as one in another script, lies near every question. Taking off some of
/// the empty question's vector keeps it from winning.
std::vector<float> questionVector(Embedder& embedder, const QString& question, const std::stop_token& stop) {
    constexpr float emptyShare = 0.5F;
    const std::vector<std::string> texts{question.toStdString(), ""};
    const std::vector<Embedding> both = embedder.embed(texts, Embedder::Purpose::Query, stop);
    const auto lengthOf = [](const std::vector<float>& numbers) {
        return std::sqrt(std::inner_product(numbers.begin(), numbers.end(), numbers.begin(), 1e-12F));
    };
    std::vector<float> vector = both.front().vector;
    const std::vector<float>& empty = both.back().vector;
    const float factor = emptyShare * lengthOf(vector) / lengthOf(empty);
    for (std::size_t i = 0; i < vector.size(); ++i)
        vector[i] -= factor * empty[i];
    return vector;
}

} // namespace parlor::app
