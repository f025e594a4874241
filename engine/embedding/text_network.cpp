#include "engine/embedding/text_network.h"

#include "engine/base/fail.h"
#include "engine/embedding/bert.h"
#include "engine/embedding/causal_network.h"
#include "engine/model/families/families.h"

namespace parlor {

bool isEmbeddingArchitecture(std::string_view architecture) {
    return isBertArchitecture(architecture) || architecture == "qwen3";
}

std::unique_ptr<TextNetwork> buildTextNetwork(const Checkpoint& checkpoint, Device& device, WeightStore& weights) {
    const Config config(checkpoint);
    if (!makesEmbeddings(checkpoint))
        fail("{} is not an embedding model: nothing in its files says how to make one vector of a text.",
             checkpoint.path);
    if (hasClassifier(checkpoint) && !isBertArchitecture(config.architecture()))
        fail("{} is a reranker or a classifier of the architecture \"{}\". Parlor ranks with BERT, RoBERTa and "
             "XLM-RoBERTa.",
             checkpoint.path, config.architecture());
    if (!isEmbeddingArchitecture(config.architecture()))
        fail("{} has the architecture \"{}\". Parlor embeds with BERT, RoBERTa, XLM-RoBERTa, Nomic BERT and Qwen3.",
             checkpoint.path, config.architecture());
    return isBertArchitecture(config.architecture()) ? buildBert(config, device, weights)
                                                     : buildCausalNetwork(checkpoint, device, weights);
}

} // namespace parlor
