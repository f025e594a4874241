#include "engine/session/embedder.h"

#include "engine/base/arithmetic.h"
#include "engine/base/fail.h"
#include "engine/base/memory_need.h"
#include "engine/cpu/cpu_device.h"
#include "engine/embedding/conventions.h"
#include "engine/embedding/text_network.h"
#include "engine/kernels/blas/openblas.h"
#include "engine/model/loading/build_model.h"
#include "engine/model/loading/config.h"
#include "engine/session/back_ends.h"
#include "engine/session/pair_frame.h"
#include "engine/text/tokenizer.h"
#include "engine/text/tokenizers/unicode.h"

#include <cmath>
#include <numeric>

namespace parlor {

struct EmbedderFile::Contents {
    Checkpoint checkpoint;
    EmbedderInfo info;
    EmbeddingConventions conventions;
    std::unique_ptr<const Tokenizer> tokenizer;
    std::optional<PairFrame> pairFrame; ///< Of a reranker.
};

namespace {

/// Texts go through the layers together until they have this many tokens.
constexpr std::size_t tokensTogether = 512;

void addPooled(std::span<const float> rows, Pooling pooling, float share, std::vector<float>& sum) {
    const std::size_t width = sum.size();
    if (pooling == Pooling::First || pooling == Pooling::Last)
        rows = pooling == Pooling::First ? rows.first(width) : rows.last(width);
    const std::size_t count = rows.size() / width;
    std::vector<float> pooled(rows.begin(), rows.begin() + std::ssize(sum));
    for (std::size_t row = 1; row < count; ++row)
        for (std::size_t i = 0; i < width; ++i) {
            const float number = rows[row * width + i];
            pooled[i] = pooling == Pooling::Largest ? std::max(pooled[i], number) : pooled[i] + number;
        }
    const float factor = pooling == Pooling::Largest ? share : share / static_cast<float>(count);
    for (std::size_t i = 0; i < width; ++i)
        sum[i] += factor * pooled[i];
}

double lengthOf(const std::vector<float>& vector) {
    return std::sqrt(std::inner_product(vector.begin(), vector.end(), vector.begin(), 0.0));
}

} // namespace

EmbedderFile::EmbedderFile(const std::filesystem::path& path) {
    auto contents = std::make_shared<Contents>();
    const Checkpoint& checkpoint = contents->checkpoint = openCheckpoint(path);
    EmbedderInfo& info = contents->info;
    WeightCensus census([&](const Matrix& matrix) {
        info.layerWeights += matrix.rows * matrix.columns;
        info.weightBytes += storedBytes(matrix);
    });
    CpuDevice unused(blasKernels(), 1);
    const auto network = buildTextNetwork(checkpoint, unused, census);
    const TextNetwork::Shape shape = network->shape();
    info.ranks = network->scorer() != nullptr;
    info.path = checkpoint.path;
    info.name = nameOfModel(checkpoint);
    info.architecture = Config(checkpoint).architecture();
    info.identity = identityOf(checkpoint);
    info.dimensions = info.ranks ? 0 : static_cast<int>(shape.width);

    contents->conventions = readConventions(checkpoint, info.name);
    info.statesPooling = !info.ranks && contents->conventions.statesPooling;
    info.longestText = static_cast<int>(std::min(shape.longestText, contents->conventions.longestText));
    contents->tokenizer = std::make_unique<const Tokenizer>(checkpoint);
    const Tokenizer& tokenizer = *contents->tokenizer;
    if (tokenizer.size() > shape.vocabulary)
        fail("{} has a tokenizer of {} tokens, and embeddings for only {}.", info.path, tokenizer.size(),
             shape.vocabulary);
    if (std::cmp_less_equal(info.longestText, tokenizer.frame().before.size() + tokenizer.frame().after.size()))
        fail("{} reads only {} tokens, which leaves none for a text.", info.path, info.longestText);
    if (info.ranks)
        contents->pairFrame.emplace(tokenizer, static_cast<std::size_t>(info.longestText), info.path);
    contents_ = contents;
}

const EmbedderInfo& EmbedderFile::info() const {
    return contents_->info;
}

struct Embedder::State {
    /// What waits to go through the layers: texts, or parts of them.
    struct Batch {
        std::vector<std::vector<Token>> parts;
        std::vector<std::pair<Embedding*, float>> shares; ///< Whose each is, and how much of it.
        std::size_t tokens = 0;
    };

    State(std::shared_ptr<const EmbedderFile::Contents> contents, const EmbedderOptions& options)
        : file(std::move(contents)), cacheType(options.isExact ? WeightType::F32 : WeightType::F16),
          cpu(kernelsFor(options.compute), options.threads, defaultThreads()),
          weights(cpu.makeWeightStore(
              {.fileBytes = file->info.weightBytes,
               .quantize = options.quantize == Quantization::Q8_0,
               .leaveMapped = !MemoryNeed{.weights = file->info.weightBytes}.fitsIn(freeMemory())})) {
        checkFiles();
        network = buildTextNetwork(file->checkpoint, cpu, *weights);
    }

    void checkFiles() const {
        for (const auto& mapped : file->checkpoint.files)
            mapped->checkUnchanged();
    }

    void checkFinite(double number) const {
        if (!std::isfinite(number))
            fail("{} gives numbers that are not finite, so its weights are damaged. Download it again.",
                 file->info.path);
    }

    std::vector<Token> encode(const std::string& text) const {
        return file->tokenizer->encode(file->conventions.lowersCase ? toLowerCase(text) : text);
    }

    /// Each is framed, and within the model's length.
    std::vector<std::vector<Token>> partsOf(const std::string& text, Purpose purpose, bool& isCut) const {
        const EmbeddingConventions& conventions = file->conventions;
        const std::string& prefix = purpose == Purpose::Query   ? conventions.queryPrefix
                                    : purpose == Purpose::Plain ? conventions.plainPrefix
                                                                : conventions.passagePrefix;
        const auto& [before, after] = file->tokenizer->frame();
        const std::size_t room = static_cast<std::size_t>(file->info.longestText) - before.size() - after.size();
        std::vector<std::vector<Token>> parts{encode(prefix + text)};
        const std::vector<Token> lead = parts.front().size() > room ? encode(prefix) : std::vector<Token>();
        if (parts.front().size() > room && purpose == Purpose::Passage && lead.size() <= room / 2) {
            const std::vector<Token> body = encode(text);
            parts.assign(std::max<std::size_t>(divideUp(body.size(), room - lead.size()), 1), lead);
            for (std::size_t at = 0; at < body.size(); ++at)
                parts[at * parts.size() / body.size()].push_back(body[at]);
        }
        for (std::vector<Token>& part : parts) {
            isCut |= part.size() > room;
            part.resize(std::min(part.size(), room));
            part.insert(part.begin(), before.begin(), before.end());
            part.insert(part.end(), after.begin(), after.end());
        }
        std::erase(parts, std::vector<Token>());
        return parts;
    }

    void run(const Batch& batch, const std::stop_token& stop) const {
        if (batch.parts.empty())
            return;
        const std::vector<float> all = network->run(batch.parts, cacheType, stop);
        std::span<const float> rows = all;
        for (std::size_t index = 0; const auto& [owner, share] : batch.shares) {
            const std::size_t numbers = batch.parts[index++].size() * owner->vector.size();
            addPooled(rows.first(numbers), file->conventions.pooling, share, owner->vector);
            rows = rows.subspan(numbers);
        }
    }

    std::shared_ptr<const EmbedderFile::Contents> file;
    WeightType cacheType;
    CpuDevice cpu;
    std::unique_ptr<WeightStore> weights;
    std::unique_ptr<TextNetwork> network;
};

Embedder::Embedder(const EmbedderFile& file, const EmbedderOptions& options)
    : state_(std::make_unique<State>(file.contents_, options)) {
    openblas::check();
}

Embedder::~Embedder() = default;

const EmbedderInfo& Embedder::info() const {
    return state_->file->info;
}

void Embedder::setThreads(int threads) {
    state_->cpu.setThreads(threads);
}

std::vector<Embedding> Embedder::embed(std::span<const std::string> texts, Purpose purpose,
                                       const std::stop_token& stop) {
    if (info().ranks)
        fail("{} is a reranker: it scores documents for a query, and gives no vectors.", info().path);
    std::vector<Embedding> embeddings(texts.size(), {std::vector<float>(info().dimensions)});
    State::Batch batch;
    for (std::size_t index = 0; Embedding & embedding : embeddings) {
        auto parts = state_->partsOf(texts[index++], purpose, embedding.isCut);
        for (std::vector<Token>& part : parts) {
            if (batch.tokens + part.size() > tokensTogether)
                state_->run(std::exchange(batch, {}), stop);
            embedding.tokens += static_cast<int>(part.size());
            batch.tokens += part.size();
            batch.parts.push_back(std::move(part));
            batch.shares.emplace_back(&embedding, 1 / static_cast<float>(parts.size()));
        }
    }
    state_->run(batch, stop);
    state_->checkFiles();
    for (Embedding& embedding : embeddings) {
        const double length = lengthOf(embedding.vector);
        state_->checkFinite(length);
        for (float& number : embedding.vector)
            number /= state_->file->conventions.normalizes && length > 0 ? static_cast<float>(length) : 1;
    }
    return embeddings;
}

std::vector<Relevance> Embedder::rank(const std::string& query, std::span<const std::string> documents,
                                      const std::stop_token& stop) {
    const std::optional<PairFrame>& frame = state_->file->pairFrame;
    if (!frame)
        fail("{} is not a reranker: it turns texts into vectors, and gives no scores.", info().path);
    const std::vector<Token> asked = state_->encode(state_->file->conventions.plainPrefix + query);
    std::vector<Relevance> relevances;
    std::vector<TokenPair> batch;
    std::size_t waitingTokens = 0;
    const auto runBatch = [&] {
        const std::vector<float> logits = state_->network->scorer()->score(batch, state_->cacheType, stop);
        for (std::size_t index = 0; const TokenPair& pair : batch)
            relevances.push_back({logits[index++], static_cast<int>(pair.tokens.size()), pair.isCut});
        batch.clear();
        waitingTokens = 0;
    };
    for (const std::string& document : documents) {
        TokenPair pair = frame->join(asked, state_->encode(document));
        if (waitingTokens + pair.tokens.size() > tokensTogether)
            runBatch();
        waitingTokens += pair.tokens.size();
        batch.push_back(std::move(pair));
    }
    runBatch();
    state_->checkFiles();
    for (const Relevance& relevance : relevances)
        state_->checkFinite(relevance.logit);
    return relevances;
}

} // namespace parlor
