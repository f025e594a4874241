#include "engine/text/tokenizers/bpe.h"

#include "engine/text/tokenizers/unicode.h"

#include <fmt/core.h>

#include <algorithm>

namespace parlor {

void Bpe::addMerge(Token token, std::uint32_t leftSize, float rank) {
    if (token >= std::ssize(firstMerge_))
        firstMerge_.resize(token + 1, -1);
    // Repeats would lengthen every search of the token's merges.
    for (auto at = firstMerge_[token]; at >= 0; at = merges_[at].next) {
        if (merges_[at].leftSize == leftSize) {
            merges_[at].rank = rank;
            return;
        }
    }
    merges_.push_back({leftSize, rank, firstMerge_[token]});
    firstMerge_[token] = static_cast<std::int32_t>(merges_.size() - 1);
}

void Bpe::encode(std::string_view word, const Vocabulary& vocabulary, Scratch& scratch,
                 std::vector<Token>& tokens) const {
    if (const auto whole = options.prefersWholeWords ? vocabulary.findText(word) : std::nullopt) {
        tokens.push_back(*whole);
        return;
    }
    splitCharacters(word, vocabulary, scratch);
    joinSymbols(vocabulary, scratch);

    const std::size_t wordStart = tokens.size();
    for (const Symbol& symbol : scratch.symbols) {
        if (symbol.size == 0)
            continue;
        if (symbol.token) {
            tokens.push_back(*symbol.token);
        } else if (!appendBytes(std::string_view(scratch.word).substr(symbol.start, symbol.size), vocabulary, tokens)) {
            const bool fused = options.fusesUnknown && tokens.size() > wordStart && tokens.back() == options.unknown;
            if (options.unknown && !fused)
                tokens.push_back(*options.unknown);
        }
    }
}

std::optional<float> Bpe::rankOf(Token token, std::size_t leftSize) const {
    for (auto at = token < std::ssize(firstMerge_) ? firstMerge_[token] : -1; at >= 0; at = merges_[at].next)
        if (merges_[at].leftSize == leftSize || merges_[at].leftSize == anySplit)
            return merges_[at].rank;
    return std::nullopt;
}

void Bpe::splitCharacters(std::string_view word, const Vocabulary& vocabulary, Scratch& scratch) const {
    scratch.word.clear();
    scratch.symbols.clear();
    while (!word.empty()) {
        const std::string_view character = word.substr(0, std::max<std::size_t>(firstCharacter(word).size, 1));
        word.remove_prefix(character.size());
        const auto token = vocabulary.findText(character);
        if (token || options.byteFallback || options.unknown) {
            const std::size_t index = scratch.symbols.size();
            scratch.symbols.push_back({scratch.word.size(), character.size(), index - 1, index + 1, token});
            scratch.word += character;
        }
    }
}

void Bpe::joinSymbols(const Vocabulary& vocabulary, Scratch& scratch) const {
    std::vector<Symbol>& symbols = scratch.symbols;
    std::vector<Candidate>& heap = scratch.candidates;
    const auto later = [](const Candidate& a, const Candidate& b) {
        return a.rank != b.rank ? a.rank > b.rank : a.left > b.left;
    };
    const auto propose = [&](std::size_t left) {
        if (left >= symbols.size() || symbols[left].next >= symbols.size())
            return;
        const std::size_t size = symbols[left].size + symbols[symbols[left].next].size;
        const auto token = vocabulary.findText(std::string_view(scratch.word).substr(symbols[left].start, size));
        if (!token)
            return;
        if (const auto rank = rankOf(*token, symbols[left].size)) {
            heap.push_back({*rank, *token, left, size});
            std::ranges::push_heap(heap, later);
        }
    };

    for (std::size_t left = 0; left < symbols.size(); ++left)
        propose(left);
    while (!heap.empty()) {
        std::ranges::pop_heap(heap, later);
        const Candidate best = heap.back();
        heap.pop_back();
        Symbol& left = symbols[best.left];
        // Symbols only grow, so the size tells whether either has changed since the pair was proposed.
        if (left.size == 0 || left.next >= symbols.size() || left.size + symbols[left.next].size != best.size)
            continue;
        Symbol& right = symbols[left.next];
        left.size = best.size;
        left.token = best.token;
        left.next = right.next;
        right.size = 0;
        if (left.next < symbols.size())
            symbols[left.next].previous = best.left;
        propose(left.previous);
        propose(best.left);
    }
}

bool Bpe::appendBytes(std::string_view character, const Vocabulary& vocabulary, std::vector<Token>& tokens) const {
    if (!options.byteFallback)
        return false;
    const std::size_t before = tokens.size();
    for (const unsigned char byte : character) {
        const auto token = vocabulary.find(fmt::format("<0x{:02X}>", byte));
        if (!token) {
            tokens.resize(before);
            return false;
        }
        tokens.push_back(*token);
    }
    return true;
}

} // namespace parlor
