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

/// As a repository's files were laid out in training. The file that is being filled in comes last, and has no name.
MarkedText repositoryOf(const Tokenizer& tokenizer, std::span<const NamedText> files) {
    std::string separator = "\n\n";
    for (const char* token : {"<|file_sep|>", "<file_sep>", "<|file_separator|>"})
        if (tokenizer.findStructural(token))
            separator = token;
    MarkedText text;
    for (const NamedText& file : files)
        text.insert(text.end(), {{separator}, {file.name + "\n" + file.text, true}});
    if (!text.empty())
        text.push_back({separator + "\n"});
    return text;
}

} // namespace

MarkedText infillPrompt(const Tokenizer& tokenizer, std::string_view prefix, std::string_view suffix,
                        std::span<const NamedText> otherFiles) {
    const TextRun before{std::string(prefix), true};
    const TextRun after{std::string(suffix), true};
    for (const auto& [beforePrefix, beforeSuffix, beforeMiddle] : styles()) {
        if (!tokenizer.findStructural(beforePrefix) || !tokenizer.findStructural(beforeSuffix))
            continue;
        MarkedText text = repositoryOf(tokenizer, otherFiles);
        if (beforeMiddle.empty())
            text.insert(text.end(), {{beforeSuffix}, after, {beforePrefix}, before});
        else
            text.insert(text.end(), {{beforePrefix}, before, {beforeSuffix}, after, {beforeMiddle}});
        return text;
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
