#pragma once

#include "engine/text/jinja/text.h"

#include <cstdint>
#include <optional>

// Python's operations on strings, which count in characters and keep every byte's origin.
namespace parlor::jinja {

/// The bytes of the character that starts at an offset, or that ends at one.
std::string_view characterAt(std::string_view text, std::size_t offset);
std::string_view characterBefore(std::string_view text, std::size_t offset);

char32_t codePoint(std::string_view character);
std::string toUtf8(char32_t code);

std::size_t countCharacters(std::string_view text);

/// The offset of the character with this index, or the text's size.
std::size_t offsetOfCharacter(std::string_view text, std::size_t index);

bool isSpace(char32_t code);
bool isLetter(char32_t code);
bool isDigit(char32_t code);
bool isPrintable(char32_t code);

/// Like std::string_view::find, within the Budget.
std::size_t find(std::string_view text, std::string_view part, std::size_t from = 0);

enum class Side { Left, Right, Both };

/// Without white space at its ends, or without any of `characters`.
std::string_view strip(std::string_view text, Side side, std::optional<std::string_view> characters = {});
Text strip(const Text& text, Side side, std::optional<std::string_view> characters = {});

/// Splits at a separator or at runs of white space, starting from one side. A negative limit is none.
std::vector<Text> split(const Text& text, std::optional<std::string_view> separator, std::int64_t limit, Side from);
std::vector<Text> splitLines(const Text& text, bool keepEnds);

Text replace(const Text& text, std::string_view old, const Text& replacement, std::int64_t limit);

/// Has `write` put what stands for each character in `out`, which takes that character's origin.
Text rewrite(const Text& text, const std::function<void(std::string& out, std::string_view character)>& write);

enum class Case {
    Lower,
    Upper,
    Capitalized,
    PythonTitle, ///< A word starts after any character without case.
    JinjaTitle,  ///< A word starts after a space, a hyphen or an opening bracket.
};

Text changeCase(const Text& text, Case wanted);

Text escapeHtml(const Text& text);

} // namespace parlor::jinja
