#include "engine/text/tokenizers/bert_steps.h"

#include "engine/text/tokenizers/unicode.h"

#include <utf8proc.h>

#include <algorithm>

namespace parlor {
namespace {

/// The ranges are those of the `tokenizers` library.
bool isChinese(char32_t code) {
    constexpr std::pair<char32_t, char32_t> ranges[] = {{0x3400, 0x4DBF},   {0x4E00, 0x9FFF},   {0xF900, 0xFAFF},
                                                        {0x20000, 0x2A6DF}, {0x2A700, 0x2B81F}, {0x2B920, 0x2CEAF},
                                                        {0x2F800, 0x2FA1F}};
    return std::ranges::any_of(ranges, [&](const auto& range) { return range.first <= code && code <= range.second; });
}

utf8proc_category_t categoryOf(char32_t code) {
    return utf8proc_category(static_cast<utf8proc_int32_t>(code));
}

bool isNoise(char32_t code) {
    const auto category = categoryOf(code);
    return code == 0xFFFD || category == UTF8PROC_CATEGORY_CF || category == UTF8PROC_CATEGORY_CO ||
           (category == UTF8PROC_CATEGORY_CC && code != '\t' && code != '\n' && code != '\r');
}

bool isPunctuation(char32_t code) {
    if (code < 0x80)
        return std::ispunct(static_cast<int>(code)) != 0;
    return categoryOf(code) >= UTF8PROC_CATEGORY_PC && categoryOf(code) <= UTF8PROC_CATEGORY_PO;
}

/// `visit` gets each character's code and bytes. A byte that is no UTF-8 counts as a character.
void forEachCharacter(std::string_view text, const auto& visit) {
    while (!text.empty()) {
        const Character character = firstCharacter(text);
        const std::size_t size = std::max<std::size_t>(character.size, 1);
        visit(character.code, text.substr(0, size));
        text.remove_prefix(size);
    }
}

std::string cleanedAndSpaced(std::string_view text, const BertNormalizing& options) {
    std::string result;
    forEachCharacter(text, [&](char32_t code, std::string_view bytes) {
        if (options.cleans && isNoise(code))
            return;
        if (options.isolatesChinese && isChinese(code))
            result.append(" ").append(bytes).append(" ");
        else
            result += options.cleans && isWhiteSpace(code) ? " " : bytes;
    });
    return result;
}

std::string withoutAccents(std::string_view text) {
    std::string result;
    forEachCharacter(toNormalForm(text, NormalForm::Nfd), [&](char32_t code, std::string_view bytes) {
        if (categoryOf(code) != UTF8PROC_CATEGORY_MN)
            result += bytes;
    });
    return result;
}

} // namespace

Normalizer bertNormalizer(BertNormalizing options) {
    return [options](std::string_view text) {
        std::string result = cleanedAndSpaced(text, options);
        if (options.stripsAccents)
            result = withoutAccents(result);
        return options.lowersCase ? toLowerCase(result) : result;
    };
}

PreTokenizer bertSplitting() {
    return [](std::string_view piece, bool, const TextSink& sink) {
        std::string_view word = piece.substr(0, 0);
        forEachCharacter(piece, [&](char32_t code, std::string_view bytes) {
            if (!isWhiteSpace(code) && !isPunctuation(code)) {
                word = {word.data(), word.size() + bytes.size()};
                return;
            }
            if (!word.empty())
                sink(word);
            if (!isWhiteSpace(code))
                sink(bytes);
            word = bytes.substr(bytes.size());
        });
        if (!word.empty())
            sink(word);
    };
}

} // namespace parlor
