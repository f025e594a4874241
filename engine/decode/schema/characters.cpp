#include "engine/decode/schema/characters.h"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <span>

namespace parlor::schema {
namespace {

using Rule = Grammar::Rule;
using Bytes = std::span<const std::uint8_t>;

/// The UTF-8 sequences between two of one length.
Rule sequencesBetween(Grammar& grammar, Bytes low, Bytes high) {
    static constexpr std::uint8_t lowest[] = {0x80, 0x80, 0x80};
    static constexpr std::uint8_t highest[] = {0xBF, 0xBF, 0xBF};
    const std::size_t rest = low.size() - 1;
    if (rest == 0)
        return grammar.range(low[0], high[0]);
    const auto led = [&](int first, int last, Bytes from, Bytes to) {
        return grammar.sequence({grammar.range(first, last), sequencesBetween(grammar, from, to)});
    };
    if (low[0] == high[0] || (std::ranges::equal(low.last(rest), Bytes(lowest, rest)) &&
                              std::ranges::equal(high.last(rest), Bytes(highest, rest))))
        return led(low[0], high[0], low.last(rest), high.last(rest));
    return grammar.choice({led(low[0], low[0], low.last(rest), {highest, rest}),
                           led(low[0] + 1, high[0] - 1, {lowest, rest}, {highest, rest}),
                           led(high[0], high[0], {lowest, rest}, high.last(rest))});
}

Rule unescaped(Grammar& grammar, char32_t first, char32_t last) {
    std::uint8_t low[4];
    std::uint8_t high[4];
    const auto size = static_cast<std::size_t>(utf8proc_encode_char(static_cast<std::int32_t>(first), low));
    utf8proc_encode_char(static_cast<std::int32_t>(last), high);
    return sequencesBetween(grammar, {low, size}, {high, size});
}

std::string escaped(char character) {
    const std::size_t letter = std::string_view("\"\\\n\r\t\b\f").find(character);
    return letter != std::string_view::npos ? fmt::format("\\{}", "\"\\nrtbf"[letter])
                                            : fmt::format("\\u{:04x}", static_cast<int>(character));
}

} // namespace

Characters allBut(Characters characters) {
    std::ranges::sort(characters);
    Characters rest;
    char32_t next = 0;
    for (const auto& [first, last] : characters) {
        if (first > next)
            rest.emplace_back(next, first - 1);
        next = std::max<char32_t>(next, last + 1);
    }
    if (next <= lastCodePoint)
        rest.emplace_back(next, lastCodePoint);
    return rest;
}

Rule characterRule(Grammar& grammar, const Characters& characters, Escapes escapes) {
    const Characters special = escapes == Escapes::Json   ? Characters{{0, 0x1F}, {'"', '"'}, {'\\', '\\'}}
                               : escapes == Escapes::None ? Characters{}
                                                          : Characters{{'<', '<'}};
    // Each of these has one length in UTF-8. The gap is the surrogates.
    const Characters sameLength = {{0, 0x7F}, {0x80, 0x7FF}, {0x800, 0xD7FF}, {0xE000, 0xFFFF}, {0x10000, 0x10FFFF}};
    const Characters plain = allBut(special);

    std::vector<Rule> options;
    for (const auto& [first, last] : characters) {
        for (const auto& band : sameLength)
            for (const auto& run : plain)
                if (const char32_t from = std::max({first, band.first, run.first}),
                    to = std::min({last, band.second, run.second});
                    from <= to)
                    options.push_back(unescaped(grammar, from, to));
        for (const auto& run : escapes == Escapes::Json ? special : Characters())
            for (char32_t code = std::max(first, run.first); code <= std::min(last, run.second); ++code)
                options.push_back(grammar.text(escaped(static_cast<char>(code))));
    }
    return grammar.choice(std::move(options));
}

Rule anyCharacterRule(Grammar& grammar, Escapes escapes) {
    if (escapes != Escapes::Json)
        return characterRule(grammar, {{0, lastCodePoint}}, escapes);
    const Rule digit = grammar.choice({grammar.range('0', '9'), grammar.range('a', 'f'), grammar.range('A', 'F')});
    const auto code = [&](std::string_view first, Rule second) {
        return grammar.sequence({grammar.text("u"), grammar.oneOf(first), second, digit, digit});
    };
    const Rule surrogates = grammar.sequence(
        {code("dD", grammar.oneOf("89abAB")), grammar.text("\\"), code("dD", grammar.oneOf("cdefCDEF"))});
    const Rule escape = grammar.choice({grammar.oneOf("\"\\/bfnrt"), code("0123456789abcefABCEF", digit),
                                        code("dD", grammar.range('0', '7')), surrogates});
    return grammar.choice({characterRule(grammar, allBut({{0, 0x1F}, {'"', '"'}, {'\\', '\\'}}), escapes),
                           grammar.sequence({grammar.text("\\"), escape})});
}

} // namespace parlor::schema
