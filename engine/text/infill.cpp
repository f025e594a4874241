#include "engine/text/infill.h"

#include "engine/text/markers.h"

namespace parlor {
namespace {

struct InfillStyle {
    std::string beforePrefix;
    std::string beforeSuffix;
    std::string beforeMiddle; ///< Empty where the suffix comes first, and the middle goes on from the prefix.
};

std::vector<InfillStyle> styles() {
    return {
        {"<|fim_prefix|>", "<|fim_suffix|>", "<|fim_middle|>"},    // Qwen, CodeGemma, Phi-4, OLMo
        {"<fim_prefix>", "<fim_suffix>", "<fim_middle>"},          // StarCoder, Granite
        {"<｜fim▁begin｜>", "<｜fim▁hole｜>", "<｜fim▁end｜>"},    // DeepSeek
        {"<|code_prefix|>", "<|code_suffix|>", "<|code_middle|>"}, // GLM
        {"[PREFIX]", "[SUFFIX]", ""},                              // Codestral
    };
}

} // namespace

MarkedText infillPrompt(const Tokenizer& tokenizer, std::string_view prefix, std::string_view suffix) {
    const TextRun before{std::string(prefix), true};
    const TextRun after{std::string(suffix), true};
    for (const auto& [beforePrefix, beforeSuffix, beforeMiddle] : styles()) {
        if (!tokenizer.findStructural(beforePrefix) || !tokenizer.findStructural(beforeSuffix))
            continue;
        if (beforeMiddle.empty())
            return {{beforeSuffix}, after, {beforePrefix}, before};
        return {{beforePrefix}, before, {beforeSuffix}, after, {beforeMiddle}};
    }
    return {};
}

std::vector<std::string> infillEnds() {
    std::vector<std::string> ends = {"<|endoftext|>", "<|fim_pad|>",   "<fim_pad>",         "<|file_sep|>",
                                     "<file_sep>",    "<|repo_name|>", "<|file_separator|>"};
    for (const InfillStyle& style : styles())
        ends.insert(ends.end(), {style.beforePrefix, style.beforeSuffix, style.beforeMiddle});
    return ends;
}

} // namespace parlor
