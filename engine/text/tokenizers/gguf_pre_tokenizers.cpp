#include "engine/text/tokenizers/gguf_pre_tokenizers.h"

#include "engine/text/tokenizers/steps.h"

#include <algorithm>

namespace parlor {
namespace {

// The patterns are part of each model's published definition.

constexpr std::string_view cl100kWords = R"((?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3})"
                                         R"(| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+)";

constexpr std::string_view qwen2Words = R"((?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N})"
                                        R"(| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+)";

constexpr std::string_view qwen35Words = R"((?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?[\p{L}\p{M}]+|\p{N})"
                                         R"(| ?[^\s\p{L}\p{M}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+)";

constexpr std::string_view tekkenWords =
    R"([^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+)"
    R"(|[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]+[\p{Ll}\p{Lm}\p{Lo}\p{M}]*)"
    R"(|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+)";

/// Later Tekken groups digits in threes from the right. Its own pattern looks to a number's end from every group, which
/// takes quadratic time, so here one pattern takes the number whole and a second cuts it.
constexpr std::string_view tekkenWordsAndNumbers =
    R"([^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+)"
    R"(|[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]+[\p{Ll}\p{Lm}\p{Lo}\p{M}]*)"
    R"(|\p{N}+| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+)";
constexpr std::string_view thousands = R"(\A\p{N}{1,2}(?=(?:\p{N}{3})*+\z)|\p{N}{3})";

constexpr std::string_view flintWords =
    R"([^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+(?i:'s|'t|'re|'ve|'m|'ll|'d)?)"
    R"(|[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]+[\p{Ll}\p{Lm}\p{Lo}\p{M}]*(?i:'s|'t|'re|'ve|'m|'ll|'d)?)"
    R"(| ?[\p{P}\p{S}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+)";

constexpr std::string_view hanAndKana = R"([\x{4E00}-\x{9FA5}\x{3040}-\x{30FF}]+)";

constexpr std::string_view o200kWords =
    R"([^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+(?i:'s|'t|'re|'ve|'m|'ll|'d)?)"
    R"(|[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]+[\p{Ll}\p{Lm}\p{Lo}\p{M}]*(?i:'s|'t|'re|'ve|'m|'ll|'d)?)"
    R"(|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+)";

constexpr std::string_view kimiWords =
    R"([\p{Han}]+)"
    R"(|[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}&&[^\p{Han}]]*[\p{Ll}\p{Lm}\p{Lo}\p{M}&&[^\p{Han}]]+)"
    R"((?i:'s|'t|'re|'ve|'m|'ll|'d)?)"
    R"(|[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}&&[^\p{Han}]]+[\p{Ll}\p{Lm}\p{Lo}\p{M}&&[^\p{Han}]]*)"
    R"((?i:'s|'t|'re|'ve|'m|'ll|'d)?)"
    R"(|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+)";

constexpr std::string_view deepSeek3Words = R"([!-/:-@\[-`{-~][A-Za-z]+|[^\r\n\p{L}\p{P}\p{S}]?[\p{L}\p{M}]+)"
                                            R"(| ?[\p{P}\p{S}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+)";

/// DeepSeek's pattern lists its letters range by range. They amount to the cased letters without the ranges given here.
constexpr std::string_view deepSeekLetters =
    R"(\s?[^\P{L&}\x{560}-\x{588}\x{10C7}-\x{10FF}\x{1C80}-\x{1C8F}\x{2D00}-\x{2D2D}\x{A790}-\x{A7FF}\x{AB30}-\x{AB6F})"
    R"(\x{10570}-\x{105BC}\x{16E40}-\x{16E7F}\x{1D400}-\x{1DFFF}]+)";
constexpr std::string_view deepSeekPunctuation =
    R"(\s?[!-/:-~\x{FF01}-\x{FF0F}\x{FF1A}-\x{FF5E}\x{2018}-\x{201F}\x{3000}-\x{3002}]+)";
constexpr std::string_view deepSeekAsian = R"([\x{800}-\x{9FA5}\x{AC00}-\x{D7FF}]+)";

} // namespace

const GgufPreTokenizer* ggufPreTokenizer(std::string_view name) {
    static const std::vector<GgufPreTokenizer> table{
        {.names = {"gpt-2", "phi-2", "exaone4"}, .patterns = {gpt2Words}},
        {.names = {"olmo", "mpt"}, .patterns = {gpt2Words}, .nfc = true},
        {.names = {"smollm", "starcoder", "refact", "exaone"}, .patterns = {R"(\p{N})", gpt2Words}},
        {.names = {"llama-bpe", "llama3", "llama-v3", "falcon3", "lfm2"},
         .patterns = {cl100kWords},
         .prefersWholeWords = true,
         .addsBos = true},
        {.names = {"smaug-bpe", "glm4", "glm5"}, .patterns = {cl100kWords}, .prefersWholeWords = true},
        {.names = {"minicpm5"}, .patterns = {R"(\p{N}{1,3})", cl100kWords}, .prefersWholeWords = true},
        {.names = {"kimi-k2"}, .patterns = {kimiWords}, .prefersWholeWords = true, .ranksById = true},
        {.names = {"dbrx"}, .patterns = {cl100kWords}},
        {.names = {"qwen2", "deepseek-r1-qwen"}, .patterns = {qwen2Words}, .nfc = true},
        {.names = {"qwen35"}, .patterns = {qwen35Words}, .nfc = true},
        {.names = {"tekken", "pixtral"}, .patterns = {tekkenWords}, .prefersWholeWords = true, .addsBos = true},
        {.names = {"tekken-num3"},
         .patterns = {tekkenWordsAndNumbers, thousands},
         .prefersWholeWords = true,
         .addsBos = true},
        {.names = {"gpt-4o"}, .patterns = {o200kWords}},
        {.names = {"llama4"}, .patterns = {o200kWords}, .prefersWholeWords = true},
        {.names = {"flint"}, .patterns = {R"(\p{N}{1,3})", hanAndKana, flintWords}},
        {.names = {"deepseek-llm"},
         .patterns = {R"([\r\n])", deepSeekLetters, deepSeekPunctuation, R"((?<!\s)\s+$)", deepSeekAsian, R"(\p{N}+)"}},
        {.names = {"deepseek-coder"},
         .patterns = {R"([\r\n])", R"(\s?\p{L}+)", R"(\s?\p{P}+)", deepSeekAsian, R"(\p{N})"}},
        {.names = {"deepseek-v3"}, .patterns = {R"(\p{N}{1,3})", hanAndKana, deepSeek3Words}},
    };
    for (const GgufPreTokenizer& entry : table)
        if (std::ranges::count(entry.names, name) > 0)
            return &entry;
    return nullptr;
}

} // namespace parlor
