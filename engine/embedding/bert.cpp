#include "engine/embedding/bert.h"

#include "engine/base/arithmetic.h"
#include "engine/base/fail.h"
#include "engine/formats/limits.h"
#include "engine/model/encoder.h"
#include "engine/model/families/families.h"
#include "engine/model/loading/tensor_reader.h"

#include <cmath>

namespace parlor {
namespace {

/// logit = weights · tanh(pooler × the first token's row) + bias
struct RankingHead {
    Linear pooler;
    std::vector<float> weights;
    float bias = 0;
};

struct Bert {
    EncoderSpec spec;
    std::size_t longestText = 0;
    std::size_t firstPlace = 0;
    /// These three tables stay in their file. A model with RoPE has no places.
    Matrix words;
    std::optional<Matrix> places;
    std::optional<Matrix> kinds;
    Norm embeddingNorm;
    std::vector<EncoderLayer> layers;
    std::optional<RankingHead> head;
    std::vector<std::unique_ptr<ForeignMatrix>> foreignMatrices;
};

/// Names are GGUF's, then BERT's, and then Nomic's.
class BertReader {
public:
    BertReader(const Config& config, WeightStore& weights)
        : config_(config), isNomic_(config.architecture().starts_with("nomic")),
          width_(config.size("hidden_size", 768)), units_(config.size("intermediate_size", 3072)),
          epsilon_(static_cast<float>(config.number(config.isGguf() ? "layer_norm_epsilon" : "layer_norm_eps", 1e-12))),
          tensors_(config.checkpoint(), noDecoder_, weights) {
        noDecoder_.architecture = config.architecture();
        tensors_.allowRounding();
    }

    Bert read() {
        Bert bert;
        bert.spec = readEncoderSpec();
        enter({"", "embeddings."});
        readEmbeddings(bert);
        for (std::size_t index = 0; index < config_.size("num_hidden_layers", 12); ++index) {
            enter({fmt::format("blk.{}.", index), fmt::format("encoder.layer.{}.", index),
                   fmt::format("encoder.layers.{}.", index)});
            bert.layers.push_back(readLayer());
        }
        if (hasClassifier(config_.checkpoint()))
            bert.head = readHead();
        // What served only in training.
        enter({"pooler.", "cls.", "lm_head.", "embeddings.position_ids", "embeddings.token_type_ids"});
        for (const std::string& prefix : prefixes_)
            tensors_.ignoreAllUnder(prefix);
        tensors_.refuseUnused();
        bert.foreignMatrices = tensors_.takeForeignMatrices();
        return bert;
    }

private:
    void enter(const std::vector<std::string>& parts) {
        prefixes_.clear();
        for (const std::string& part : parts)
            for (const char* root : {"", "bert.", "roberta."})
                prefixes_.push_back(root + part);
        tensors_.enterPrefixes(prefixes_);
    }

    EncoderSpec readEncoderSpec() const {
        const std::size_t heads = config_.size("num_attention_heads", 12);
        const std::size_t headWidth = width_ / heads;
        if (width_ % heads != 0 || headWidth % 2 != 0 || headWidth > limits::headWidth)
            config_.refuse("num_attention_heads", "which does not suit its width");
        if (config_.text("position_embedding_type", "absolute") != "absolute")
            config_.refuse("position_embedding_type");
        if (config_.flag("is_decoder"))
            config_.refuse("is_decoder");
        EncoderSpec spec{width_, heads, headWidth, 1 / std::sqrt(static_cast<float>(headWidth))};
        if (isNomic_) {
            const double base = config_.section("rope_parameters").number("rope_theta", 1000);
            Rope& rope = spec.rope.emplace();
            for (std::size_t column = 0; column < headWidth; column += 2)
                rope.frequencies.push_back(
                    std::pow(base, -static_cast<double>(column) / static_cast<double>(headWidth)));
        }
        return spec;
    }

    Matrix table(TensorReader::Names names) {
        const auto& shape = tensors_.peek(names).shape;
        const std::size_t rows = shape.size() == 2 ? shape.front() : 1;
        if (rows == 0)
            fail("In {}, the table {} has no rows.", config_.checkpoint().path, *names.begin());
        return tensors_.stored(names, rows, width_).matrix;
    }

    void readEmbeddings(Bert& bert) {
        bert.words = table({"token_embd", "word_embeddings"});
        if (const TensorReader::Names kinds{"token_types", "token_type_embeddings"}; tensors_.has(kinds))
            bert.kinds = table(kinds);
        bert.embeddingNorm = tensors_.layerNorm({"token_embd_norm", "LayerNorm", "emb_ln"}, width_, epsilon_);
        if (isNomic_) {
            bert.longestText = config_.size("max_position_embeddings", 2048);
            return;
        }
        const Matrix& places = bert.places.emplace(table({"position_embd", "position_embeddings"}));
        // GGUF calls them all "bert", and its converter cuts off the places that are skipped.
        bert.firstPlace = config_.architecture() == "bert" ? 0 : config_.count("pad_token_id", 1) + 1;
        bert.longestText = places.rows - std::min(places.rows, bert.firstPlace);
    }

    Activation readActivation() const {
        const std::string name = config_.text("hidden_act", isNomic_ ? "silu" : "gelu");
        if (name == "gelu_new" || name == "gelu_pytorch_tanh")
            return Activation::Gelu;
        if (name != "gelu" && name != "silu")
            config_.refuse("hidden_act");
        return name == "gelu" ? Activation::ExactGelu : Activation::Silu;
    }

    EncoderLayer readLayer() {
        EncoderLayer layer;
        if (const TensorReader::Names fused{"attn_qkv", "attn.Wqkv"}; tensors_.hasMatrix(fused))
            layer.queryKeyValue = tensors_.linear(fused, 3 * width_, width_);
        else
            layer.queryKeyValue =
                tensors_.linear({tensors_.stored({"attn_q", "attention.self.query"}, width_, width_),
                                 tensors_.stored({"attn_k", "attention.self.key"}, width_, width_),
                                 tensors_.stored({"attn_v", "attention.self.value"}, width_, width_)});
        layer.output = tensors_.linear({"attn_output", "attention.output.dense", "attn.out_proj"}, width_, width_);
        layer.attentionNorms.ofSum =
            tensors_.layerNorm({"attn_output_norm", "attention.output.LayerNorm", "norm1"}, width_, epsilon_);

        FeedForward& feedForward = layer.feedForward;
        if (isNomic_)
            feedForward.gate = tensors_.linear({"ffn_gate", "mlp.fc12"}, units_, width_);
        (isNomic_ ? feedForward.up : feedForward.gate) =
            tensors_.linear({"ffn_up", "intermediate.dense", "mlp.fc11"}, units_, width_);
        feedForward.down = tensors_.linear({"ffn_down", "output.dense", "mlp.fc2"}, width_, units_);
        feedForward.activation = readActivation();
        layer.feedForwardNorms.ofSum =
            tensors_.layerNorm({"layer_output_norm", "output.LayerNorm", "norm2"}, width_, epsilon_);
        return layer;
    }

    /// Names are GGUF's, then RoBERTa's, and then BERT's.
    RankingHead readHead() {
        enter({""});
        const TensorReader::Names pooler{"cls", "classifier.dense", "pooler.dense"};
        const TensorReader::Names output{"cls.output", "classifier.out_proj", "classifier"};
        const std::filesystem::path& path = config_.checkpoint().path;
        if (const auto& shape = tensors_.peek(output).shape; shape.size() == 2 && shape.front() != 1)
            fail("{} is a classifier with {} labels. Parlor ranks only with a model that gives one score.", path,
                 shape.front());
        if (config_.isGguf() && !tensors_.has(pooler))
            fail("{} is a reranker without its pooler (cls.weight), which llama.cpp's converter leaves out of BERT, so "
                 "its scores would be wrong. Use the model's Hugging Face folder instead.",
                 path);
        const TensorReader::Names bias{"cls.output.bias", "classifier.out_proj.bias", "classifier.bias"};
        return {tensors_.linear(pooler, width_, width_), tensors_.floats(output, {1, width_}),
                tensors_.has(bias) ? tensors_.floats(bias, {1}).front() : 0};
    }

    const Config& config_;
    bool isNomic_;
    std::size_t width_;
    std::size_t units_;
    float epsilon_;
    ModelSpec noDecoder_;
    TensorReader tensors_;
    std::vector<std::string> prefixes_;
};

class BertNetwork final : public TextNetwork, private PairScorer {
public:
    BertNetwork(Bert bert, Device& device) : bert_(std::move(bert)), device_(device) {}

    Shape shape() const override { return {bert_.spec.width, bert_.words.rows, bert_.longestText}; }

    std::vector<float> run(std::span<const std::vector<Token>> texts, WeightType cacheType,
                           const std::stop_token& stop) override {
        std::vector<Token> kinds;
        for (const std::vector<Token>& text : texts)
            kinds.resize(kinds.size() + text.size(), 0);
        return runLayers(texts, kinds, cacheType, stop);
    }

    PairScorer* scorer() override { return bert_.head ? this : nullptr; }

private:
    static constexpr std::size_t pieceRows = 512;

    std::vector<float> score(std::span<const TokenPair> pairs, WeightType cacheType,
                             const std::stop_token& stop) override {
        if (pairs.empty() || !bert_.head)
            return {};
        const RankingHead& head = *bert_.head;
        const Token secondKind = bert_.kinds && bert_.kinds->rows > 1 ? 1 : 0;
        std::vector<std::vector<Token>> texts;
        std::vector<Token> kinds;
        for (const TokenPair& pair : pairs) {
            texts.push_back(pair.tokens);
            kinds.insert(kinds.end(), pair.ofFirstType, 0);
            kinds.insert(kinds.end(), pair.tokens.size() - pair.ofFirstType, secondKind);
        }
        const std::vector<float> rows = runLayers(texts, kinds, cacheType, stop);
        std::vector<float> logits;
        for (std::size_t first = 0; const TokenPair& pair : pairs) {
            logits.push_back(logitOf(head, std::span(rows).subspan(first * bert_.spec.width, bert_.spec.width)));
            first += pair.tokens.size();
        }
        return logits;
    }

    float logitOf(const RankingHead& head, std::span<const float> row) {
        const Device::Scope scope(device_, "ranking head");
        const Tensor input = device_.makeTensor(1, row.size());
        device_.write(row, input);
        std::vector<float> pooled(row.size());
        device_.read(device_.product(head.pooler, {input}), pooled);
        float logit = head.bias;
        for (std::size_t i = 0; i < pooled.size(); ++i)
            logit += head.weights[i] * std::tanh(pooled[i]);
        return logit;
    }

    /// `kinds` has the token type of each token of the texts.
    std::vector<float> runLayers(std::span<const std::vector<Token>> texts, std::span<const Token> kinds,
                                 WeightType cacheType, const std::stop_token& stop) {
        std::vector<Token> tokens;
        std::vector<Token> places;
        std::vector<RotaryPosition> positions;
        std::vector<Interval> groups;
        for (const std::vector<Token>& text : texts) {
            groups.push_back({tokens.size(), tokens.size() + text.size()});
            tokens.insert(tokens.end(), text.begin(), text.end());
            for (std::size_t position = 0; position < text.size(); ++position) {
                places.push_back(static_cast<Token>(bert_.firstPlace + position));
                positions.push_back({position});
            }
        }
        Encoder encoder(device_, bert_.spec, std::move(positions), cacheType, std::move(groups));
        const auto inPieces = [&](const auto& work) {
            const std::size_t pieces = divideUp(tokens.size(), pieceRows);
            for (std::size_t piece = 0; piece < pieces; ++piece) {
                if (stop.stop_requested())
                    throw Cancelled();
                work(Interval{tokens.size() * piece / pieces, tokens.size() * (piece + 1) / pieces});
            }
        };
        inPieces([&](Interval rows) {
            embed(std::span(tokens).subspan(rows.begin, rows.size()), kinds.subspan(rows.begin, rows.size()),
                  std::span(places).subspan(rows.begin, rows.size()), encoder.numbersOf(rows));
        });
        for (const EncoderLayer& layer : bert_.layers) {
            inPieces([&](Interval rows) { encoder.remember(layer, rows); });
            inPieces([&](Interval rows) { encoder.finish(layer, rows); });
        }
        const std::span<const float> rows = encoder.numbersOf({0, tokens.size()});
        return {rows.begin(), rows.end()};
    }

    void embed(std::span<const Token> tokens, std::span<const Token> kinds, std::span<const Token> places,
               std::span<float> numbers) {
        const Device::Scope scope(device_, "embedding");
        const Tensor rows = device_.lookUp(bert_.words, tokens);
        if (bert_.kinds)
            device_.scale({device_.lookUp(*bert_.kinds, kinds)}, 1, addedTo(rows));
        if (bert_.places)
            device_.scale({device_.lookUp(*bert_.places, places)}, 1, addedTo(rows));
        device_.scale({rows, &bert_.embeddingNorm}, 1, into(rows));
        device_.read(rows, numbers);
    }

    Bert bert_;
    Device& device_;
};

} // namespace

bool isBertArchitecture(std::string_view architecture) {
    return std::ranges::count(std::array{"bert", "roberta", "xlm-roberta", "camembert", "nomic_bert", "nomic-bert"},
                              architecture) > 0;
}

std::unique_ptr<TextNetwork> buildBert(const Config& config, Device& device, WeightStore& weights) {
    return std::make_unique<BertNetwork>(BertReader(config, weights).read(), device);
}

} // namespace parlor
