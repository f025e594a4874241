#pragma once

#include "engine/session/engine.h"

#include <span>

namespace parlor {

struct EmbedderInfo {
    std::filesystem::path path; ///< As in ModelInfo.
    std::string name;
    std::string architecture;
    std::string identity; ///< Differs if any of its files does.
    int dimensions = 0;
    int longestText = 0;            ///< In tokens, with those that frame it.
    std::uint64_t layerWeights = 0; ///< That each token goes through.
    std::uint64_t weightBytes = 0;  ///< Of those.
    bool statesPooling = false;     ///< Otherwise it may never have been trained to embed.
    bool ranks = false;             ///< It scores pairs, and gives no vectors.
};

/// A model that turns texts into vectors, or a reranker, checked through with no weight read. Throws an Error that
/// names the cause if it would not run.
class EmbedderFile {
public:
    explicit EmbedderFile(const std::filesystem::path& path);

    const EmbedderInfo& info() const;

    struct Contents;

private:
    friend class Embedder;
    std::shared_ptr<const Contents> contents_;
};

struct EmbedderOptions {
    Compute compute = Compute::Auto;
    int threads = 0; ///< 0 is defaultThreads().
    Quantization quantize = Quantization::None;
    bool isExact = false; ///< Keeps keys and values in float32.
};

struct Embedding {
    std::vector<float> vector;
    int tokens = 0; ///< That were read.
    bool isCut = false;
};

/// How well a document answers a query.
struct Relevance {
    float logit = 0; ///< Its sigmoid is a score from 0 to 1.
    int tokens = 0;  ///< Of the pair, with those that frame it.
    bool isCut = false;
};

/// A loaded embedding model or reranker. Use it from one thread at a time.
class Embedder {
public:
    /// A text gets the prefix that the model has for its purpose.
    enum class Purpose {
        Plain,    ///< What exceeds the model's length is cut off, as sentence-transformers does.
        Query,    ///< Likewise.
        Document, ///< Likewise, with a passage's prefix.
        Passage,  ///< A longer one is read in parts, whose vectors are averaged.
    };

    explicit Embedder(const EmbedderFile& file, const EmbedderOptions& options = {});
    ~Embedder();
    Embedder(const Embedder&) = delete;
    Embedder& operator=(const Embedder&) = delete;

    const EmbedderInfo& info() const;
    void setThreads(int threads);

    /// Pooled and scaled as the model's files say. Throws Cancelled on request, FileChanged, or an Error for a text
    /// that is not UTF-8 or a model that ranks.
    std::vector<Embedding> embed(std::span<const std::string> texts, Purpose purpose = Purpose::Plain,
                                 const std::stop_token& stop = {});

    /// One for each document, in their order. A pair that exceeds the model's length loses the end of its longer text,
    /// as in sentence-transformers. Throws as embed() does, and for a model that does not rank.
    std::vector<Relevance> rank(const std::string& query, std::span<const std::string> documents,
                                const std::stop_token& stop = {});

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace parlor
