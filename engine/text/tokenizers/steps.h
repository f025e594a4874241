#pragma once

#include "engine/text/tokenizers/pattern.h"

#include <functional>
#include <span>
#include <string>

/// The steps that prepare text for the merges, with the meanings that the `tokenizers` library gives them.
namespace parlor {

using TextSink = std::function<void(std::string_view)>;

using Normalizer = std::function<std::string(std::string_view)>;

/// Cuts a piece of text into smaller ones, and may rewrite them. No piece is empty.
using PreTokenizer = std::function<void(std::string_view piece, bool startsText, const TextSink& sink)>;

/// Several steps that each lengthen a text could together fill the memory. Throws an Error if it has grown too much.
void checkGrowth(std::size_t before, std::size_t after);

std::string normalize(std::span<const Normalizer> normalizers, std::string_view text);

Normalizer replacing(Pattern pattern, std::string replacement);

/// What becomes of the text that a pattern matches.
enum class SplitBehavior { Isolated, Removed, MergedWithPrevious, MergedWithNext, Contiguous };

PreTokenizer splitting(Pattern pattern, SplitBehavior behavior = SplitBehavior::Isolated, bool invert = false);

PreTokenizer splittingAtSpaces();

/// Spells each piece in the alphabet of a byte-level vocabulary.
PreTokenizer spellingBytes();

/// Which pieces get a space in front.
enum class SpacePrefix {
    Never,
    First,  ///< The text's first, unless it has one.
    Always, ///< Each that has none.
    Gguf,   ///< The text's first whatever it starts with, and each other that has none.
};

/// Writes spaces as `mark`, after adding the prefix.
PreTokenizer markingSpaces(std::string mark, SpacePrefix prefix);

inline constexpr std::string_view gpt2Words =
    R"('s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+)";

} // namespace parlor
