#pragma once

#include "engine/device/device.h"
#include "engine/formats/checkpoint.h"

#include <stop_token>

namespace parlor {

/// A query and a document as one text, which is what a reranker reads.
struct TokenPair {
    std::vector<Token> tokens;
    std::size_t ofFirstType = 0; ///< The tokens after these have the second token type.
    bool isCut = false;
};

/// A reranker's layers with the head that ends them.
class PairScorer {
public:
    /// The logit of each pair. Throws Cancelled on request.
    virtual std::vector<float> score(std::span<const TokenPair> pairs, WeightType cacheType,
                                     const std::stop_token& stop) = 0;

protected:
    ~PairScorer() = default;
};

/// The layers of an embedding model or a reranker, with their weights in a store.
class TextNetwork {
public:
    struct Shape {
        std::size_t width = 0;
        std::size_t vocabulary = 0;
        std::size_t longestText = 0; ///< In tokens.
    };

    TextNetwork() = default;
    virtual ~TextNetwork() = default;
    TextNetwork(const TextNetwork&) = delete;
    TextNetwork& operator=(const TextNetwork&) = delete;

    virtual Shape shape() const = 0;

    /// The final row of each token, one text after another. Each text has from one token to the most that the shape
    /// allows. Throws Cancelled on request.
    virtual std::vector<float> run(std::span<const std::vector<Token>> texts, WeightType cacheType,
                                   const std::stop_token& stop) = 0;

    /// Null unless it is a reranker.
    virtual PairScorer* scorer() { return nullptr; }
};

/// By GGUF's name for it, or by transformers' model_type.
bool isEmbeddingArchitecture(std::string_view architecture);

/// All three must outlive it. Throws an Error that says why the checkpoint can neither embed nor rank.
std::unique_ptr<TextNetwork> buildTextNetwork(const Checkpoint& checkpoint, Device& device, WeightStore& weights);

} // namespace parlor
