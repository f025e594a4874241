#include "engine/text/jinja/strings.h"

#include "engine/base/fail.h"
#include "engine/text/jinja/budget.h"

#include <utf8proc.h>

#include <algorithm>

namespace parlor::jinja {
namespace {

bool continuesCharacter(char byte) {
    return (static_cast<unsigned char>(byte) & 0xC0) == 0x80;
}

/// Charges the Budget for an overlong character, which text that is not UTF-8 may have.
std::string_view counted(std::string_view character) {
    if (character.size() > 4)
        Budget::spend(character.size());
    return character;
}

bool inCategories(char32_t code, utf8proc_category_t first, utf8proc_category_t last) {
    const auto category = utf8proc_category(static_cast<utf8proc_int32_t>(code));
    return category >= first && category <= last;
}

bool hasCase(char32_t code) {
    return inCategories(code, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_LT);
}

bool endsLine(char32_t code) {
    return (code >= '\n' && code <= '\r') || (code >= 0x1C && code <= 0x1E) || code == 0x85 || code == 0x2028 ||
           code == 0x2029;
}

/// The first separator in `rest`, or the last; an empty view if there is none.
std::string_view nextSeparator(std::string_view rest, std::optional<std::string_view> separator, Side from) {
    if (separator && from == Side::Left) {
        const std::size_t at = find(rest, *separator);
        return at == std::string_view::npos ? std::string_view() : rest.substr(at, separator->size());
    }
    while (!rest.empty()) {
        const std::string_view character =
            from == Side::Left ? characterAt(rest, 0) : characterBefore(rest, rest.size());
        Budget::spendOnBytes(separator ? separator->size() : 0);
        if (separator ? rest.ends_with(*separator) : isSpace(codePoint(character)))
            return separator ? rest.substr(rest.size() - separator->size()) : character;
        from == Side::Left ? rest.remove_prefix(character.size()) : rest.remove_suffix(character.size());
    }
    return {};
}

Text sliceOf(const Text& text, std::string_view part) {
    const std::size_t begin = part.data() - text.view().data();
    return text.slice(begin, begin + part.size());
}

bool startsWord(Case wanted, char32_t previous) {
    if (wanted == Case::PythonTitle)
        return !hasCase(previous);
    if (wanted == Case::JinjaTitle &&
        (isSpace(previous) || std::u32string_view(U"-({[<").find(previous) != std::string_view::npos))
        return true;
    return previous == 0;
}

} // namespace

std::string_view characterAt(std::string_view text, std::size_t offset) {
    std::size_t end = offset + 1;
    while (end < text.size() && continuesCharacter(text[end]))
        ++end;
    return counted(text.substr(offset, end - offset));
}

std::string_view characterBefore(std::string_view text, std::size_t offset) {
    std::size_t begin = offset - 1;
    while (begin > 0 && continuesCharacter(text[begin]))
        --begin;
    return counted(text.substr(begin, offset - begin));
}

char32_t codePoint(std::string_view character) {
    utf8proc_int32_t code = 0;
    const auto size = static_cast<utf8proc_ssize_t>(character.size());
    const auto read = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(character.data()), size, &code);
    return read == size && code >= 0 ? static_cast<char32_t>(code) : U'\uFFFD';
}

std::string toUtf8(char32_t code) {
    utf8proc_uint8_t bytes[4];
    return {bytes, bytes + utf8proc_encode_char(static_cast<utf8proc_int32_t>(code), bytes)};
}

std::size_t countCharacters(std::string_view text) {
    Budget::spendOnBytes(text.size());
    return text.empty() ? 0 : text.size() - std::ranges::count_if(text.substr(1), continuesCharacter);
}

std::size_t offsetOfCharacter(std::string_view text, std::size_t index) {
    std::size_t offset = 0;
    for (; index > 0 && offset < text.size(); --index)
        offset += characterAt(text, offset).size();
    Budget::spendOnBytes(offset);
    return offset;
}

bool isSpace(char32_t code) {
    return (code >= '\t' && code <= '\r') || (code >= 0x1C && code <= ' ') || code == 0x85 ||
           inCategories(code, UTF8PROC_CATEGORY_ZS, UTF8PROC_CATEGORY_ZP);
}

bool isLetter(char32_t code) {
    return inCategories(code, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_LO);
}

bool isDigit(char32_t code) {
    return inCategories(code, UTF8PROC_CATEGORY_ND, UTF8PROC_CATEGORY_ND);
}

bool isPrintable(char32_t code) {
    return code == ' ' || inCategories(code, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_SO);
}

std::size_t find(std::string_view text, std::string_view part, std::size_t from) {
    // find() may take quadratic time that the Budget would not see, so it is given only a short head of the part.
    const std::string_view head = part.substr(0, Budget::bytesPerStep);
    for (;; ++from) {
        const std::size_t at = text.find(head, from);
        Budget::spendOnBytes(at == std::string_view::npos ? text.size() - std::min(from, text.size())
                                                          : at - from + part.size());
        if (at == std::string_view::npos || text.substr(at).starts_with(part))
            return at;
        from = at;
    }
}

std::string_view strip(std::string_view text, Side side, std::optional<std::string_view> characters) {
    const auto goes = [&](std::string_view character) {
        Budget::spend(1);
        return characters ? find(*characters, character) != std::string_view::npos : isSpace(codePoint(character));
    };
    while (side != Side::Right && !text.empty() && goes(characterAt(text, 0)))
        text.remove_prefix(characterAt(text, 0).size());
    while (side != Side::Left && !text.empty() && goes(characterBefore(text, text.size())))
        text.remove_suffix(characterBefore(text, text.size()).size());
    return text;
}

Text strip(const Text& text, Side side, std::optional<std::string_view> characters) {
    return sliceOf(text, strip(text.view(), side, characters));
}

std::vector<Text> split(const Text& text, std::optional<std::string_view> separator, std::int64_t limit, Side from) {
    if (separator && separator->empty())
        fail("a string cannot be split at an empty separator");
    std::vector<Text> parts;
    std::string_view rest = text.view();
    for (;; --limit) {
        if (!separator)
            rest = strip(rest, from);
        const std::string_view found = limit == 0 ? std::string_view() : nextSeparator(rest, separator, from);
        if (found.empty())
            break;
        const std::string_view before = rest.substr(0, found.data() - rest.data());
        const std::string_view after = rest.substr(before.size() + found.size());
        Budget::allowItems(parts.size(), sizeof(Text));
        parts.push_back(sliceOf(text, from == Side::Left ? before : after));
        rest = from == Side::Left ? after : before;
    }
    if (separator || !rest.empty())
        parts.push_back(sliceOf(text, rest));
    if (from == Side::Right)
        std::ranges::reverse(parts);
    return parts;
}

std::vector<Text> splitLines(const Text& text, bool keepEnds) {
    Budget::spendOnBytes(text.size());
    std::vector<Text> lines;
    std::size_t begin = 0;
    for (std::size_t at = 0, next = 0; at < text.size(); at = next) {
        const std::string_view character = characterAt(text.view(), at);
        next = at + (text.view().substr(at, 2) == "\r\n" ? 2 : character.size());
        if (endsLine(codePoint(character))) {
            Budget::allowItems(lines.size(), sizeof(Text));
            lines.push_back(text.slice(begin, keepEnds ? next : at));
            begin = next;
        }
    }
    if (begin < text.size())
        lines.push_back(text.slice(begin, text.size()));
    return lines;
}

Text replace(const Text& text, std::string_view old, const Text& replacement, std::int64_t limit) {
    Text result;
    std::size_t done = 0;
    for (std::size_t from = 0; limit != 0 && from <= text.size(); --limit) {
        const std::size_t at = find(text.view(), old, from);
        if (at == std::string_view::npos)
            break;
        result.append(text, done, at).append(replacement);
        done = at + old.size();
        // The empty string is found before every character, and at the end.
        from = old.empty() ? at + std::max<std::size_t>(characterAt(text.view(), at).size(), 1) : done;
    }
    result.append(text, done, text.size());
    return result;
}

Text rewrite(const Text& text, const std::function<void(std::string&, std::string_view)>& write) {
    Budget::spend(text.size() / 2);
    Text result;
    text.forEachRun([&](std::string_view run, Origin origin) {
        std::string out;
        for (std::size_t at = 0; at < run.size(); at += characterAt(run, at).size())
            write(out, characterAt(run, at));
        result.append(out, origin);
    });
    return result;
}

Text changeCase(const Text& text, Case wanted) {
    char32_t previous = 0;
    return rewrite(text, [&](std::string& out, std::string_view character) {
        const char32_t code = codePoint(character);
        const std::size_t next = character.data() + character.size() - text.view().data();
        const bool isUpper = wanted == Case::Upper || (wanted != Case::Lower && startsWord(wanted, previous));
        const bool isAllUpper = wanted == Case::Upper || wanted == Case::JinjaTitle;
        const auto convert = !isUpper ? utf8proc_tolower : isAllUpper ? utf8proc_toupper : utf8proc_totitle;
        // utf8proc maps one character to one; these are the exceptions that everyday text has.
        if (isUpper && code == U'ß')
            out += isAllUpper ? "SS" : "Ss";
        else if (!isUpper && code == U'İ')
            out += "i\u0307";
        else if (!isUpper && code == U'Σ' && hasCase(previous) && !hasCase(codePoint(characterAt(text.view(), next))))
            out += "ς";
        else
            out += toUtf8(static_cast<char32_t>(convert(static_cast<utf8proc_int32_t>(code))));
        previous = code;
    });
}

Text escapeHtml(const Text& text) {
    return rewrite(text, [](std::string& out, std::string_view character) {
        constexpr std::string_view entities[] = {"&amp;", "&lt;", "&gt;", "&#39;", "&#34;"};
        const std::size_t index = std::string_view("&<>'\"").find(character.front());
        out += index == std::string_view::npos ? character : entities[index];
    });
}

} // namespace parlor::jinja
