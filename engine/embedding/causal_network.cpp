#include "engine/embedding/causal_network.h"

#include "engine/base/error.h"
#include "engine/model/families/families.h"
#include "engine/model/forward.h"
#include "engine/model/loading/build_model.h"

namespace parlor {
namespace {

class CausalNetwork final : public TextNetwork {
public:
    CausalNetwork(Model model, Device& device) : model_(std::move(model)), device_(device) {}

    Shape shape() const override { return {model_.spec.width, model_.spec.vocabulary, model_.spec.trainedContext}; }

    std::vector<float> run(std::span<const std::vector<Token>> texts, WeightType cacheType,
                           const std::stop_token& stop) override {
        std::vector<float> rows;
        for (const std::span<const Token> text : texts) {
            const auto caches = forward_.makeCaches({.capacity = text.size(), .batch = batch, .type = cacheType});
            for (std::size_t position = 0; position < text.size(); position += batch) {
                const auto tokens = text.subspan(position, std::min(batch, text.size() - position));
                rows.resize(rows.size() + tokens.size() * model_.spec.width);
                read({.store = caches.get(),
                      .tokens = tokens,
                      .position = position,
                      .capacity = text.size(),
                      .logitRows = 0,
                      .isDraft = false,
                      .isLong = false,
                      .finalRows = std::span(rows).last(tokens.size() * model_.spec.width)},
                     stop);
            }
        }
        return rows;
    }

private:
    static constexpr std::size_t batch = 256;

    /// Attention is all that these models mix with, and its caches need no commit.
    void read(const StagedSegment& segment, const std::stop_token& stop) {
        const Device::Scope scope(device_);
        const std::optional<Tensor> hidden = forward_.runLayers({&segment, 1}, {}, stop);
        if (!hidden)
            throw Cancelled();
        forward_.giveFinalRows({&segment, 1}, *hidden);
    }

    Model model_;
    Device& device_;
    Forward forward_{model_, device_};
};

} // namespace

std::unique_ptr<TextNetwork> buildCausalNetwork(const Checkpoint& checkpoint, Device& device, WeightStore& weights) {
    const ModelSpec spec = readSpecOfAnyUse(checkpoint);
    return std::make_unique<CausalNetwork>(buildPart(checkpoint, spec, weights, {0, spec.layers.size()}, false),
                                           device);
}

} // namespace parlor
