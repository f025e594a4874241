#include "engine/text/tokenizers/unicode.h"

#include "engine/base/fail.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

namespace parlor {
namespace {

const utf8proc_uint8_t* unsignedData(std::string_view text) {
    return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

void appendCharacter(std::string& text, char32_t code) {
    std::array<utf8proc_uint8_t, 4> encoded{};
    const auto size = utf8proc_encode_char(static_cast<int>(code), encoded.data());
    text.append(reinterpret_cast<const char*>(encoded.data()), size);
}

/// Printable Latin-1 characters stand for themselves, and the other 68 bytes take the codes from 256 up.
struct ByteAlphabet {
    std::array<char32_t, 256> codeOfByte{};
    std::array<int, 256 + 68> byteOfCode{};

    constexpr ByteAlphabet() {
        byteOfCode.fill(-1);
        char32_t spare = 256;
        for (int byte = 0; byte < 256; ++byte) {
            const bool printable = (byte > 0x20 && byte < 0x7F) || (byte > 0xA0 && byte != 0xAD);
            codeOfByte[byte] = printable ? byte : spare++;
            byteOfCode[codeOfByte[byte]] = byte;
        }
    }
};

constexpr ByteAlphabet alphabet;

} // namespace

Character firstCharacter(std::string_view text) {
    utf8proc_int32_t code = 0;
    const auto size = utf8proc_iterate(unsignedData(text), std::ssize(text), &code);
    return size > 0 ? Character{static_cast<char32_t>(code), static_cast<std::size_t>(size)} : Character{};
}

Character lastCharacter(std::string_view text) {
    for (std::size_t size = 1; size <= std::min<std::size_t>(4, text.size()); ++size)
        if (const Character character = firstCharacter(text.substr(text.size() - size)); character.size == size)
            return character;
    return {};
}

std::size_t firstGraphemeSize(std::string_view text) {
    utf8proc_int32_t state = 0;
    Character last = firstCharacter(text);
    std::size_t size = std::min(std::max<std::size_t>(last.size, 1), text.size());
    for (Character next; (next = firstCharacter(text.substr(size))).size > 0; last = next, size += next.size)
        if (utf8proc_grapheme_break_stateful(static_cast<int>(last.code), static_cast<int>(next.code), &state))
            break;
    return size;
}

std::size_t validUtf8Size(std::string_view text) {
    std::size_t valid = 0;
    while (const std::size_t size = firstCharacter(text.substr(valid)).size)
        valid += size;
    return valid;
}

bool isWhiteSpace(char32_t code) {
    const auto category = utf8proc_category(static_cast<utf8proc_int32_t>(code));
    return (code >= '\t' && code <= '\r') || code == 0x85 ||
           (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP);
}

bool isWordCharacter(char32_t code) {
    const auto category = utf8proc_category(static_cast<utf8proc_int32_t>(code));
    return (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NL) || category == UTF8PROC_CATEGORY_PC ||
           code == U'\u200C' || code == U'\u200D';
}

std::string_view withoutLeadingSpace(std::string_view text) {
    while (isWhiteSpace(firstCharacter(text).code))
        text.remove_prefix(firstCharacter(text).size);
    return text;
}

std::string_view withoutTrailingSpace(std::string_view text) {
    while (isWhiteSpace(lastCharacter(text).code))
        text.remove_suffix(lastCharacter(text).size);
    return text;
}

std::string toNormalForm(std::string_view text, NormalForm form) {
    if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; }))
        return std::string(text);
    const bool composed = form == NormalForm::Nfc || form == NormalForm::Nfkc;
    const bool compatible = form == NormalForm::Nfkc || form == NormalForm::Nfkd;
    const int options =
        UTF8PROC_STABLE | (composed ? UTF8PROC_COMPOSE : UTF8PROC_DECOMPOSE) | (compatible ? UTF8PROC_COMPAT : 0);
    utf8proc_uint8_t* result = nullptr;
    const auto size =
        utf8proc_map(unsignedData(text), std::ssize(text), &result, static_cast<utf8proc_option_t>(options));
    const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(result, std::free);
    if (size < 0)
        fail("The text cannot be normalised: {}", utf8proc_errmsg(size));
    return {reinterpret_cast<const char*>(result), static_cast<std::size_t>(size)};
}

std::string toLowerCase(std::string_view text) {
    std::string lower;
    for (Character character; (character = firstCharacter(text)).size > 0; text.remove_prefix(character.size)) {
        appendCharacter(lower, static_cast<char32_t>(utf8proc_tolower(static_cast<int>(character.code))));
        // The one capital whose small form is two characters.
        if (character.code == U'İ')
            appendCharacter(lower, U'\u0307');
    }
    return lower.append(text);
}

std::string replaceAll(std::string_view text, std::string_view from, std::string_view to) {
    std::string result;
    for (std::size_t at = 0; !from.empty() && (at = text.find(from)) != std::string_view::npos;) {
        result.append(text.substr(0, at)).append(to);
        text.remove_prefix(at + from.size());
    }
    return result.append(text);
}

std::string toByteAlphabet(std::string_view bytes) {
    std::string spelling;
    for (const unsigned char byte : bytes)
        appendCharacter(spelling, alphabet.codeOfByte[byte]);
    return spelling;
}

std::string fromByteAlphabet(std::string_view spelling) {
    std::string bytes;
    for (std::string_view rest = spelling; !rest.empty();) {
        const auto [code, size] = firstCharacter(rest);
        if (size == 0 || code >= alphabet.byteOfCode.size() || alphabet.byteOfCode[code] < 0)
            return std::string(spelling);
        bytes += static_cast<char>(alphabet.byteOfCode[code]);
        rest.remove_prefix(size);
    }
    return bytes;
}

} // namespace parlor
