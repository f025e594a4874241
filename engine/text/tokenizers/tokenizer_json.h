#pragma once

#include "engine/base/token.h"
#include "engine/formats/metadata.h"

namespace parlor {

/// A tokenizer.json. Its vocabulary and merges are kept as flat lists, since as a tree of JSON values the largest would
/// take hundreds of megabytes.
struct TokenizerJson {
    /// A stretch of `text`, with a token's id or the size of a merge's left side.
    struct Item {
        std::size_t start;
        std::uint32_t size;
        std::int32_t number;
    };

    /// Throws an Error that names the file.
    explicit TokenizerJson(const std::filesystem::path& file);

    std::string_view spelling(const Item& item) const { return std::string_view(text).substr(item.start, item.size); }

    std::string text;
    std::vector<Item> vocabulary;
    std::vector<double> scores; ///< Of a Unigram model, for each item of its vocabulary.
    std::vector<Item> merges;
    std::vector<Metadata> addedTokens;
    Metadata rest;
};

/// The objects in the list under a key; none if it is absent.
std::vector<Metadata> objectsIn(const Metadata& parent, std::string_view key);

} // namespace parlor
