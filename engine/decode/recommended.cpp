#include "engine/decode/recommended.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace parlor {
namespace {

Metadata samplingSettings(const Checkpoint& checkpoint) {
    return checkpoint.format == Checkpoint::Format::Gguf ? checkpoint.config
                                                         : Metadata::read(checkpoint.path / "generation_config.json");
}

/// `unread` gets the name of each value that is no number.
Sampling readSampling(const Checkpoint& checkpoint, std::vector<std::string>& unread) {
    const bool isGguf = checkpoint.format == Checkpoint::Format::Gguf;
    const Metadata values = samplingSettings(checkpoint);
    const auto read = [&]<typename T>(T& field, const char* jsonName, const char* ggufName, double least, double most) {
        const std::string name = isGguf ? std::string("general.sampling.") + ggufName : jsonName;
        if (values.has(name) && !values.json()[name].is_number()) {
            unread.push_back(name);
            return;
        }
        const auto value = values.find<double>(name);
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
    // transformers takes any value but true for false.
    if (values.has("do_sample") && values.json()["do_sample"] != true)
        sampling.temperature = 0;
    return sampling;
}

} // namespace

Sampling recommendedSampling(const Checkpoint& checkpoint) {
    std::vector<std::string> unread;
    return readSampling(checkpoint, unread);
}

std::string noticeOfUnusedSampling(const Checkpoint& checkpoint) {
    // Each with the value that turns it off.
    const std::pair<const char*, nlohmann::json> lacking[] = {{"typical_p", 1},
                                                              {"top_h", nullptr},
                                                              {"epsilon_cutoff", 0},
                                                              {"eta_cutoff", 0},
                                                              {"num_beams", 1},
                                                              {"penalty_alpha", 0},
                                                              {"dola_layers", nullptr},
                                                              {"guidance_scale", 1},
                                                              {"encoder_repetition_penalty", 1},
                                                              {"encoder_no_repeat_ngram_size", 0},
                                                              {"exponential_decay_length_penalty", nullptr},
                                                              {"forced_bos_token_id", nullptr},
                                                              {"forced_eos_token_id", nullptr},
                                                              {"stop_strings", nlohmann::json::array()},
                                                              {"watermarking_config", nullptr},
                                                              {"general.sampling.xtc_probability", 0},
                                                              {"general.sampling.mirostat", 0}};
    const Metadata values = samplingSettings(checkpoint);
    std::vector<std::string_view> names;
    for (const auto& [name, off] : lacking)
        if (values.has(name) && values.json()[name] != off)
            names.emplace_back(name);
    std::vector<std::string> unread;
    readSampling(checkpoint, unread);
    std::vector<std::string> notices;
    if (!names.empty())
        notices.push_back(fmt::format("The model's generation settings ask for {}, which Parlor does not apply.",
                                      fmt::join(names, ", ")));
    for (const std::string& name : unread)
        notices.push_back(fmt::format("The model's {} is not a number, and is not applied.", name));
    if (values.has("do_sample") && !values.json()["do_sample"].is_boolean())
        notices.emplace_back("The model's do_sample is neither true nor false, and counts as false.");
    return fmt::format("{}", fmt::join(notices, " "));
}

} // namespace parlor
