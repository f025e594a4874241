#include "engine/decode/recommended.h"

#include <algorithm>

namespace parlor {

Sampling recommendedSampling(const Checkpoint& checkpoint) {
    const bool isGguf = checkpoint.format == Checkpoint::Format::Gguf;
    const Metadata values = isGguf ? checkpoint.config : Metadata::read(checkpoint.path / "generation_config.json");
    const auto read = [&]<typename T>(T& field, const char* jsonName, const char* ggufName, double least, double most) {
        const auto value = values.find<double>(isGguf ? std::string("general.sampling.") + ggufName : jsonName);
        if (value && *value >= least && *value <= most)
            field = static_cast<T>(*value);
    };

    Sampling sampling;
    read(sampling.temperature, "temperature", "temp", 0, 100);
    read(sampling.topK, "top_k", "top_k", -1, 1e9);
    sampling.topK = std::max(sampling.topK, 0); // vLLM's "off" is −1.
    read(sampling.topP, "top_p", "top_p", 0, 1);
    read(sampling.minP, "min_p", "min_p", 0, 1);
    read(sampling.repeatPenalty, "repetition_penalty", "penalty_repeat", 0.01, 100);
    read(sampling.repeatLastN, "penalty_last_n", "penalty_last_n", -1, 1e9);
    read(sampling.presencePenalty, "presence_penalty", "penalty_present", -100, 100);
    read(sampling.frequencyPenalty, "frequency_penalty", "penalty_freq", -100, 100);
    return sampling;
}

} // namespace parlor
