#include "engine/text/jinja/lexer.h"

#include "engine/base/fail.h"
#include "engine/formats/limits.h"
#include "engine/text/jinja/strings.h"

#include <algorithm>
#include <charconv>

namespace parlor::jinja {
namespace {

constexpr std::size_t maxNameBytes = 256;

bool isAsciiDigit(char byte) {
    return byte >= '0' && byte <= '9';
}

/// Jinja reads every kind of line end as "\n", and drops the last one.
std::string normalizeLineEnds(std::string_view source) {
    std::string text;
    for (std::size_t at = 0; at < source.size(); ++at)
        if (source.substr(at, 2) != "\r\n")
            text += source[at] == '\r' ? '\n' : source[at];
    if (text.ends_with('\n'))
        text.pop_back();
    return text;
}

class Lexer {
public:
    explicit Lexer(std::string_view source) : source_(source), rest_(source) {}

    std::vector<Lexeme> run() {
        while (!rest_.empty()) {
            const std::size_t tag = findTag();
            readData(tag);
            if (tag != std::string_view::npos)
                readTag();
        }
        add(Lexeme::Kind::End, "");
        return std::move(lexemes_);
    }

private:
    void add(Lexeme::Kind kind, std::string_view text) { lexemes_.push_back({kind, std::string(text), line_}); }
    char peek(std::size_t ahead = 0) const { return ahead < rest_.size() ? rest_[ahead] : '\0'; }

    std::string_view take(std::size_t size) {
        const std::string_view taken = rest_.substr(0, size);
        line_ += static_cast<int>(std::ranges::count(taken, '\n'));
        rest_.remove_prefix(taken.size());
        return taken;
    }

    bool accept(std::string_view text) { return rest_.starts_with(text) && !take(text.size()).empty(); }
    void skipSpace() { take(rest_.size() - strip(rest_, Side::Left).size()); }

    std::size_t findTag() const {
        std::size_t at = rest_.find('{');
        while (at != std::string_view::npos && peek(at + 1) != '{' && peek(at + 1) != '%' && peek(at + 1) != '#')
            at = rest_.find('{', at + 1);
        return at;
    }

    /// Reads up to a tag, less the white space that the tag removes.
    void readData(std::size_t tag) {
        const bool startsLine = rest_.size() == source_.size() || source_[source_.size() - rest_.size() - 1] == '\n';
        std::string_view data = take(tag);
        if (peek(2) == '-') {
            data = strip(data, Side::Right);
        } else if (tag != std::string_view::npos && peek(1) != '{' && peek(2) != '+') {
            const std::size_t lastLine = data.rfind('\n') + 1;
            if ((lastLine > 0 || startsLine) && strip(data.substr(lastLine), Side::Left).empty())
                data = data.substr(0, lastLine);
        }
        if (!data.empty())
            add(Lexeme::Kind::Data, data);
    }

    void readTag() {
        if (const std::size_t size = measureTag(rest_, "raw"))
            return readRaw(size);
        const char kind = take(peek(2) == '-' || peek(2) == '+' ? 3 : 2)[1];
        if (kind != '#')
            return readCode(kind == '%');
        const std::size_t end = rest_.find("#}");
        if (end == std::string_view::npos)
            failSyntax(line_, "a comment is never closed");
        trimAfter(take(end + 2));
    }

    /// The size of `{% name %}` if the text starts with it, or 0.
    static std::size_t measureTag(std::string_view text, std::string_view name) {
        const auto skipSign = [](std::string_view from) {
            return from.substr(from.starts_with('-') || from.starts_with('+') ? 1 : 0);
        };
        if (!text.starts_with("{%"))
            return 0;
        std::string_view inside = strip(skipSign(text.substr(2)), Side::Left);
        if (!inside.starts_with(name))
            return 0;
        inside = skipSign(strip(inside.substr(name.size()), Side::Left));
        return inside.starts_with("%}") ? text.size() - inside.size() + 2 : 0;
    }

    void readRaw(std::size_t tagSize) {
        if (take(tagSize).ends_with("-%}"))
            skipSpace();
        std::size_t end = rest_.find("{%");
        while (end != std::string_view::npos && measureTag(rest_.substr(end), "endraw") == 0)
            end = rest_.find("{%", end + 1);
        if (end == std::string_view::npos)
            failSyntax(line_, "'raw' is never closed");
        readData(end);
        trimAfter(take(measureTag(rest_, "endraw")));
    }

    /// Skips the white space that the end of a block or a comment removes.
    void trimAfter(std::string_view tag) {
        const char sign = tag.size() > 2 ? tag[tag.size() - 3] : '\0';
        if (sign == '-')
            skipSpace();
        else if (sign != '+')
            accept("\n");
    }

    bool acceptClose(bool isBlock) {
        if (!isBlock)
            return accept("-}}") ? (skipSpace(), true) : accept("}}");
        for (const std::string_view close : {"%}", "-%}", "+%}"})
            if (accept(close))
                return trimAfter(close), true;
        return false;
    }

    void readCode(bool isBlock) {
        add(isBlock ? Lexeme::Kind::TagBegin : Lexeme::Kind::OutputBegin, "");
        const int firstLine = line_;
        int openBraces = 0;
        for (skipSpace(); openBraces > 0 || !acceptClose(isBlock); skipSpace()) {
            if (rest_.empty())
                failSyntax(firstLine, "a tag is never closed");
            openBraces += peek() == '{' ? 1 : peek() == '}' ? -1 : 0;
            if (peek() == '"' || peek() == '\'')
                readString();
            else if (isAsciiDigit(peek()))
                readNumber();
            else if (const std::size_t size = measureName())
                add(Lexeme::Kind::Name, take(size));
            else
                readSymbol();
        }
        add(Lexeme::Kind::Close, isBlock ? "%}" : "}}");
    }

    std::size_t measureName() const {
        std::size_t size = 0;
        while (size < rest_.size()) {
            const std::string_view character = characterAt(rest_, size);
            if (character != "_" && !isLetter(codePoint(character)) && !isDigit(codePoint(character)))
                break;
            size += character.size();
        }
        // The Budget does not count the comparing of names, so their length is limited.
        limits::check("The chat template", size, maxNameBytes, "bytes in a name");
        return size;
    }

    void readSymbol() {
        for (const std::string_view pair : {"==", "!=", "<=", ">=", "//", "**"})
            if (accept(pair))
                return add(Lexeme::Kind::Symbol, pair);
        if (std::string_view("+-*/%~<>=()[]{}.,:|").find(peek()) == std::string_view::npos)
            failSyntax(line_, fmt::format("unexpected '{}'", characterAt(rest_, 0)));
        add(Lexeme::Kind::Symbol, take(1));
    }

    void readNumber() {
        const auto skipDigits = [&](std::size_t at) {
            while (isAsciiDigit(peek(at)) || (peek(at) == '_' && isAsciiDigit(peek(at + 1))))
                ++at;
            return at;
        };
        const std::size_t whole = skipDigits(0);
        std::size_t end = whole;
        // In `rows.0.1`, the numbers are indices.
        if (lexemes_.back().kind != Lexeme::Kind::Symbol || lexemes_.back().text != ".") {
            if (peek(end) == '.' && isAsciiDigit(peek(end + 1)))
                end = skipDigits(end + 1);
            const std::size_t exponent = end + (peek(end + 1) == '+' || peek(end + 1) == '-' ? 2 : 1);
            if ((peek(end) == 'e' || peek(end) == 'E') && isAsciiDigit(peek(exponent)))
                end = skipDigits(exponent);
        }
        add(end == whole ? Lexeme::Kind::Integer : Lexeme::Kind::Float, take(end));
        std::erase(lexemes_.back().text, '_');
    }

    void readString() {
        const int firstLine = line_;
        const std::string_view quote = take(1);
        std::string text;
        while (!accept(quote)) {
            if (rest_.empty())
                failSyntax(firstLine, "a string is never closed");
            text += accept("\\") ? readEscape() : std::string(take(1));
        }
        add(Lexeme::Kind::String, text);
    }

    std::string readEscape() {
        if (const std::size_t letter = std::string_view("\\'\"ntrabfv").find(peek()); letter != std::string_view::npos)
            return take(1), std::string(1, "\\'\"\n\t\r\a\b\f\v"[letter]);
        if (const std::size_t letter = std::string_view("xuU").find(peek()); letter != std::string_view::npos)
            return take(1), readCharacterCode(std::size_t{2} << letter, 16);
        if (peek() >= '0' && peek() <= '7')
            return readCharacterCode(std::min<std::size_t>(rest_.substr(0, 3).find_first_not_of("01234567"), 3), 8);
        if (peek() == 'N')
            failSyntax(line_, "the escape '\\N' is not supported");
        return accept("\n") ? "" : "\\";
    }

    std::string readCharacterCode(std::size_t size, int base) {
        const std::string_view digits = take(size);
        std::uint32_t code = 0;
        const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), code, base);
        if (error != std::errc() || end != digits.data() + digits.size() || code > 0x10FFFF ||
            (code >= 0xD800 && code <= 0xDFFF))
            failSyntax(line_, "a string has an invalid escape");
        return toUtf8(code);
    }

    std::string_view source_;
    std::string_view rest_;
    int line_ = 1;
    std::vector<Lexeme> lexemes_;
};

} // namespace

std::vector<Lexeme> lex(std::string_view source) {
    limits::check("The chat template", source.size(), limits::templateBytes, "bytes");
    const std::string text = normalizeLineEnds(source);
    return Lexer(text).run();
}

void failSyntax(int line, std::string_view reason) {
    fail("The chat template has a syntax error on line {}: {}.", line, reason);
}

} // namespace parlor::jinja
