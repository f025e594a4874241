#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace parlor::jinja {

struct Lexeme {
    enum class Kind { Data, OutputBegin, TagBegin, Close, Name, String, Integer, Float, Symbol, End };

    Kind kind;
    std::string text; ///< A string's is unescaped, and a number's has no underscores.
    int line;
};

/// Splits a template, with white space handled as by Jinja's trim_blocks and lstrip_blocks. The last lexeme is End.
std::vector<Lexeme> lex(std::string_view source);

[[noreturn]] void failSyntax(int line, std::string_view reason);

} // namespace parlor::jinja
