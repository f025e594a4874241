#include "engine/decode/schema/patterns.h"

#include "engine/base/fail.h"
#include "engine/text/tokenizers/unicode.h"

#include <algorithm>
#include <charconv>

namespace parlor::schema {
namespace {

constexpr int deepestGroup = 32;

class PatternReader {
public:
    PatternReader(Grammar& grammar, std::string_view pattern, Escapes escapes)
        : grammar_(grammar), rest_(pattern), escapes_(escapes) {}

    Pattern read() {
        const Strings strings = alternatives(0);
        if (!rest_.empty())
            fail("it has a \")\" too many");
        return {strings, std::move(characters_)};
    }

private:
    bool accept(std::string_view text) {
        const bool isNext = rest_.starts_with(text);
        rest_.remove_prefix(isNext ? text.size() : 0);
        return isNext;
    }

    Grammar::Rule noted(Grammar::Rule character) { return *characters_.insert(character).first; }

    bool endsAlternative() const { return rest_.empty() || rest_.front() == '|' || rest_.front() == ')'; }

    Strings alternatives(int depth) {
        if (depth > deepestGroup)
            fail("its groups nest more than {} deep", deepestGroup);
        Strings all{grammar_.choice({}), Grammar::unbounded, 0};
        do {
            const Strings one = alternative(depth);
            grammar_.addOption(all.rule, one.rule);
            all = {all.rule, std::min(all.shortest, one.shortest), std::max(all.longest, one.longest)};
        } while (accept("|"));
        return all;
    }

    Strings alternative(int depth) {
        std::vector<Strings> parts;
        const auto addAnything = [&] {
            parts.push_back({grammar_.repeat(noted(anyCharacterRule(grammar_, escapes_))), 0, Grammar::unbounded});
        };
        if (depth == 0 && !accept("^"))
            addAnything();
        while (!endsAlternative() && !rest_.starts_with('$'))
            parts.push_back(repeated(atom(depth)));
        if (depth == 0 && !accept("$"))
            addAnything();
        if (!endsAlternative())
            fail("it has a \"$\" before its end");

        std::vector<Grammar::Rule> rules;
        Strings whole{};
        for (const Strings& part : parts) {
            rules.push_back(part.rule);
            whole.shortest += part.shortest;
            whole.longest += part.longest;
        }
        whole.rule = grammar_.sequence(std::move(rules));
        return whole;
    }

    Strings repeated(const Strings& once) {
        int least = 0;
        int most = Grammar::unbounded;
        if (accept("{")) {
            least = number(10, rest_.size());
            most = !accept(",") ? least : rest_.starts_with('}') ? most : number(10, rest_.size());
            if (!accept("}"))
                fail("a \"{{\" is not closed");
        } else if (accept("+")) {
            least = 1;
        } else if (accept("?")) {
            most = 1;
        } else if (!accept("*")) {
            return once;
        }
        accept("?");
        return {grammar_.repeat(once.rule, least, most), once.shortest * least, once.longest * most};
    }

    Strings atom(int depth) {
        if (accept("(")) {
            if (!accept("?:") && rest_.starts_with('?'))
                fail("it has a look-around, a flag or a named group");
            const Strings group = alternatives(depth + 1);
            if (!accept(")"))
                fail("a \"(\" is not closed");
            return group;
        }
        if (std::string_view("^*+?{").find(rest_.front()) != std::string_view::npos)
            fail("it has a \"{}\" out of place", rest_.front());
        const Characters characters = accept(".")   ? allBut({{'\n', '\n'}, {'\r', '\r'}, {0x2028, 0x2029}})
                                      : accept("[") ? bracketed()
                                                    : character();
        return {noted(characterRule(grammar_, characters, escapes_)), 1, 1};
    }

    Characters bracketed() {
        const bool isNegated = accept("^");
        Characters all;
        while (!accept("]")) {
            Characters some = character();
            const bool isSingle = some.size() == 1 && some[0].first == some[0].second;
            if (isSingle && !rest_.starts_with("-]") && accept("-"))
                some[0].second = character().front().first;
            all.insert(all.end(), some.begin(), some.end());
        }
        return isNegated ? allBut(all) : all;
    }

    Characters character() {
        const bool isEscaped = accept("\\");
        const auto [code, size] = firstCharacter(rest_);
        if (size == 0)
            fail("it ends too soon");
        rest_.remove_prefix(size);
        const bool isAlphanumeric = code < 0x80 && std::isalnum(static_cast<int>(code)) != 0;
        return isEscaped && isAlphanumeric ? escape(static_cast<char>(code)) : Characters{{code, code}};
    }

    Characters escape(char letter) {
        switch (letter) {
        case 'd':
            return {{'0', '9'}};
        case 'w':
            return {{'0', '9'}, {'A', 'Z'}, {'_', '_'}, {'a', 'z'}};
        case 's':
            return {{'\t', '\r'},     {' ', ' '},       {0xA0, 0xA0},     {0x1680, 0x1680}, {0x2000, 0x200A},
                    {0x2028, 0x2029}, {0x202F, 0x202F}, {0x205F, 0x205F}, {0x3000, 0x3000}, {0xFEFF, 0xFEFF}};
        case 'D':
        case 'W':
        case 'S':
            return allBut(escape(static_cast<char>(letter - 'A' + 'a')));
        default:
            const std::size_t control = std::string_view("tnvfr").find(letter);
            if (control == std::string_view::npos && letter != 'x' && letter != 'u')
                fail("it has \\{}", letter);
            const char32_t code =
                control != std::string_view::npos ? '\t' + control : number(16, letter == 'x' ? 2 : 4);
            return {{code, code}};
        }
    }

    int number(int base, std::size_t mostDigits) {
        int value = 0;
        const std::string_view digits = rest_.substr(0, mostDigits);
        const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
        if (error != std::errc() || value < 0)
            fail("a number in it is missing or too large");
        rest_.remove_prefix(end - digits.data());
        return value;
    }

    Grammar& grammar_;
    std::string_view rest_;
    Escapes escapes_;
    std::set<Grammar::Rule> characters_;
};

} // namespace

Pattern stringsMatching(Grammar& grammar, std::string_view pattern, Escapes escapes) {
    return PatternReader(grammar, pattern, escapes).read();
}

std::optional<std::string> patternOfFormat(std::string_view format) {
    const std::string leapYear = R"([12]\d(0[48]|[2468][048]|[13579][26])|(12|16|20|24|28)00)";
    const std::string day = R"((0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)";
    const std::string date = R"(([12]\d{3}-()" + day + ")|(" + leapYear + ")-02-29)";
    const std::string time = R"(([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d{1,6})?(Z|[+-]([01]\d|2[0-3]):[0-5]\d))";
    const std::string label = "[a-zA-Z0-9]([a-zA-Z0-9-]{0,28}[a-zA-Z0-9])?";
    const std::string octet = R"((25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d))";
    const std::pair<std::string_view, std::string> patterns[] = {
        {"date", date},
        {"time", time},
        {"date-time", date + "T" + time},
        {"duration", R"(P(\d{1,4}[YMW]|\d{1,4}D|(\d{1,4}D)?T(\d{1,4}H(\d{1,4}M)?|\d{1,4}M(\d{1,4}S)?|\d{1,6}S)))"},
        {"email", R"([\w+-]{1,20}(\.[\w+-]{1,20}){0,2}@()" + label + R"(\.){1,3}[a-z]{2,12})"},
        {"hostname", label + R"((\.)" + label + "){0,5}"},
        {"ipv4", octet + R"((\.)" + octet + "){3}"},
        {"ipv6", "[0-9a-f]{1,4}(:[0-9a-f]{1,4}){7}"},
        {"uri", "[a-z]{2,8}://" + label + R"((\.)" + label + R"(){0,5}(:\d{1,4})?(/[\w.~/?=&+:,@-]{0,500})?)"},
        {"uuid", "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"},
    };
    for (const auto& [name, pattern] : patterns)
        if (name == format)
            return "^" + pattern + "$";
    for (const std::string_view name : {"idn-email", "idn-hostname", "iri", "iri-reference", "json-pointer", "regex",
                                        "relative-json-pointer", "uri-reference", "uri-template"})
        if (name == format)
            fail("\"{}\" is not supported", format);
    return std::nullopt;
}

} // namespace parlor::schema
