#include "engine/text/tokenizers/pattern.h"

#include "engine/base/fail.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <algorithm>
#include <array>

namespace parlor {
namespace {

constexpr std::uint32_t maxHeapKibibytes = 64 << 10;

std::string describe(int error) {
    std::array<PCRE2_UCHAR, 256> message{};
    pcre2_get_error_message(error, message.data(), message.size());
    return reinterpret_cast<const char*>(message.data());
}

/// PCRE2's \s includes U+180E, and that of the engine that the patterns were written for does not.
std::string withUnicodeSpaces(std::string_view source) {
    std::string result;
    while (!source.empty()) {
        const std::string_view item = source.substr(0, source.starts_with('\\') ? 2 : 1);
        result += item == "\\s" ? "\\p{White_Space}" : item == "\\S" ? "\\P{White_Space}" : item;
        source.remove_prefix(item.size());
    }
    return result;
}

} // namespace

Pattern Pattern::regex(std::string_view source) {
    return {withUnicodeSpaces(source), PCRE2_UCP | PCRE2_MULTILINE | PCRE2_NEVER_BACKSLASH_C};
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
    thread_local const std::unique_ptr<pcre2_match_data, void (*)(pcre2_match_data*)> data(
        pcre2_match_data_create(1, nullptr), pcre2_match_data_free);
    thread_local const std::unique_ptr<pcre2_match_context, void (*)(pcre2_match_context*)> context(
        pcre2_match_context_create(nullptr), pcre2_match_context_free);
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
