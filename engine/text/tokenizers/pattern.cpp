#include "engine/text/tokenizers/pattern.h"

#include "engine/base/fail.h"
#include "engine/base/per_thread.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <algorithm>
#include <array>
#include <vector>

namespace parlor {
namespace {

constexpr std::uint32_t maxHeapKibibytes = 64 << 10;

std::string describe(int error) {
    std::array<PCRE2_UCHAR, 256> message{};
    pcre2_get_error_message(error, message.data(), message.size());
    return reinterpret_cast<const char*>(message.data());
}

/// PCRE2's \s includes U+180E, and its scripts include the punctuation that they share with others.
std::string spellEscape(std::string_view escape) {
    if (escape == "\\s" || escape == "\\S")
        return escape == "\\s" ? "\\p{White_Space}" : "\\P{White_Space}";
    for (const std::string_view script : {"{Han}", "{Hiragana}", "{Katakana}", "{Hangul}"})
        if (escape.ends_with(script))
            return std::string(escape.substr(0, 2)) + "{sc:" + std::string(script.substr(1));
    return std::string(escape);
}

/// Removes one character from the front of a pattern, or one escape.
std::string takeItem(std::string_view& source) {
    std::size_t size = source.starts_with('\\') ? 2 : 1;
    if (source.starts_with("\\p{") || source.starts_with("\\P{"))
        size = source.substr(0, 64).find('}') + 1;
    const std::string_view item = source.substr(0, std::max<std::size_t>(size, 1));
    source.remove_prefix(item.size());
    return item.starts_with('\\') ? spellEscape(item) : std::string(item);
}

/// Removes a class from the front of a pattern, up to its closing bracket or its "&&".
std::string takeClassStart(std::string_view& source) {
    std::string start = takeItem(source);
    while (!source.empty() && !source.starts_with(']') && !source.starts_with("&&"))
        start += takeItem(source);
    return start;
}

/// The general categories that a class lacks, if it is made of nothing but such categories.
std::optional<std::string> categoriesOutside(std::string_view members) {
    std::vector<std::string_view> others = {"Cc", "Cf", "Cn", "Co", "Cs", "Ll", "Lm", "Lo", "Lt", "Lu",
                                            "Mc", "Me", "Mn", "Nd", "Nl", "No", "Pc", "Pd", "Pe", "Pf",
                                            "Pi", "Po", "Ps", "Sc", "Sk", "Sm", "So", "Zl", "Zp", "Zs"};
    while (!members.empty()) {
        const std::string item = takeItem(members);
        const auto isNamed = [&](std::string_view category) {
            return item == fmt::format("\\p{{{}}}", category) || item == fmt::format("\\p{{{}}}", category.front());
        };
        if (std::erase_if(others, isNamed) == 0)
            return std::nullopt;
    }
    std::string spelt;
    for (const std::string_view category : others)
        spelt += fmt::format("\\p{{{}}}", category);
    return spelt;
}

/// Both classes lack their closing bracket.
std::string intersection(const std::string& first, const std::string& second) {
    // PCRE2 repeats one class without a stack, and takes some for each repeat of a group.
    const auto outside = categoriesOutside(std::string_view(first).substr(1));
    if (outside && second.starts_with("[^"))
        return fmt::format("{}{}]", second, *outside);
    return fmt::format("(?:(?={}]){}])", second, first);
}

/// The patterns were written for other engines. PCRE2 would take their [A&&[B]] for other characters.
std::string inPcre2Dialect(std::string_view pattern) {
    std::string result;
    for (std::string_view source = pattern; !source.empty();) {
        if (!source.starts_with('[')) {
            result += takeItem(source);
            continue;
        }
        const std::string first = takeClassStart(source);
        if (!source.starts_with("&&")) {
            result += first;
            continue;
        }
        source.remove_prefix(2);
        const std::string second = takeClassStart(source);
        if (first.starts_with("[^") || !second.starts_with('[') || !source.starts_with("]]"))
            fail("The tokenizer's pattern {:.200} is not supported: it intersects classes in an unusual way.", pattern);
        source.remove_prefix(2);
        result += intersection(first, second);
    }
    return result;
}

} // namespace

Pattern Pattern::regex(std::string_view source) {
    return {inPcre2Dialect(source), PCRE2_UCP | PCRE2_MULTILINE | PCRE2_NEVER_BACKSLASH_C};
}

Pattern Pattern::literal(std::string_view text) {
    return {text, PCRE2_LITERAL};
}

Pattern::Pattern(std::string_view source, unsigned options) {
    int error = 0;
    PCRE2_SIZE offset = 0;
    code_.reset(pcre2_compile(reinterpret_cast<PCRE2_SPTR>(source.data()), source.size(), options | PCRE2_UTF, &error,
                              &offset, nullptr),
                pcre2_code_free);
    if (!code_)
        fail("The tokenizer's pattern {:.200} is not supported: {}.", source, describe(error));
    // Where this fails, PCRE2 interprets the pattern.
    pcre2_jit_compile(code_.get(), PCRE2_JIT_COMPLETE);
}

std::optional<Pattern::Match> Pattern::find(std::string_view text, std::size_t from) const {
    struct Matching {
        std::unique_ptr<pcre2_match_data, void (*)(pcre2_match_data*)> data{pcre2_match_data_create(1, nullptr),
                                                                            pcre2_match_data_free};
        std::unique_ptr<pcre2_match_context, void (*)(pcre2_match_context*)> context{
            pcre2_match_context_create(nullptr), pcre2_match_context_free};
    };
    const auto& [data, context] = perThread<Matching>();
    // Published patterns go back over a text a few times at most.
    pcre2_set_match_limit(context.get(), std::min<std::size_t>(1000 + 16 * (text.size() - from), UINT32_MAX));
    pcre2_set_heap_limit(context.get(), maxHeapKibibytes);
    const int result = pcre2_match(code_.get(), reinterpret_cast<PCRE2_SPTR>(text.data()), text.size(), from,
                                   PCRE2_NO_UTF_CHECK, data.get(), context.get());
    if (result == PCRE2_ERROR_NOMATCH)
        return std::nullopt;
    if (result < 0)
        fail("The tokenizer cannot split this text: {}.", describe(result));
    const PCRE2_SIZE* bounds = pcre2_get_ovector_pointer(data.get());
    return Match{bounds[0], bounds[1]};
}

} // namespace parlor
