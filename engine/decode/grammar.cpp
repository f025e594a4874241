#include "engine/decode/grammar.h"

#include "engine/base/fail.h"

#include <algorithm>

namespace parlor {
namespace {

constexpr std::size_t largestSize = 1'000'000;

std::vector<Grammar::Rule> rulesOf(std::string_view bytes) {
    std::vector<Grammar::Rule> rules;
    for (const char byte : bytes)
        rules.push_back(static_cast<unsigned char>(byte));
    return rules;
}

} // namespace

Grammar::Grammar() {
    for (Symbol byte = 0; byte < byteSymbols; ++byte)
        range(byte, byte);
}

Grammar::Rule Grammar::add(Node node) {
    size_ += 1 + node.parts.size();
    if (size_ > largestSize)
        fail("The schema is too large to enforce.");
    nodes_.push_back(std::move(node));
    return static_cast<Rule>(nodes_.size() - 1);
}

Grammar::Rule Grammar::range(Symbol first, Symbol last) {
    return first <= last ? add({Kind::Symbols, first, last}) : choice({});
}

Grammar::Rule Grammar::text(std::string_view bytes) {
    return sequence(rulesOf(bytes));
}

Grammar::Rule Grammar::oneOf(std::string_view bytes) {
    return choice(rulesOf(bytes));
}

Grammar::Rule Grammar::sequence(std::vector<Rule> parts) {
    return parts.size() == 1 ? parts.front() : add({.kind = Kind::Sequence, .parts = std::move(parts)});
}

Grammar::Rule Grammar::choice(std::vector<Rule> options) {
    return add({.kind = Kind::Choice, .parts = std::move(options)});
}

Grammar::Rule Grammar::repeat(Rule rule, int least, int most) {
    return least <= most ? add({Kind::Repeat, least, most, {rule}}) : choice({});
}

Grammar::Rule Grammar::list(Rule item, Rule separator, int least, int most) {
    const Rule rest = repeat(sequence({separator, item}), std::max(least - 1, 0), most == unbounded ? most : most - 1);
    const Rule some = sequence({item, rest});
    return least == 0 ? optional(some) : some;
}

Grammar::Rule Grammar::textWithout(std::string_view marker) {
    if (marker.empty())
        return repeat(range(0, byteSymbols - 1));
    // One rule for each length of the marker's start that the text so far ends with.
    const std::vector<Rule> bytes = rulesOf(marker);
    std::vector<Rule> after(bytes.size());
    std::ranges::generate(after, [&] { return choice({text("")}); });
    for (std::size_t matched = 0; matched < bytes.size(); ++matched) {
        const auto [low, high] = std::minmax(bytes.front(), bytes[matched]);
        const Rule other = choice({range(0, low - 1), range(low + 1, high - 1), range(high + 1, byteSymbols - 1)});
        addOption(after[matched], sequence({other, after[0]}));
        if (matched > 0)
            addOption(after[matched], sequence({bytes.front(), after[1]}));
        if (matched + 1 < bytes.size())
            addOption(after[matched], sequence({bytes[matched], after[matched + 1]}));
    }
    return after[0];
}

bool Grammar::prune(Rule root) {
    std::vector<bool> ends(nodes_.size());
    const auto canEnd = [&](Rule rule) -> bool { return ends[rule]; };
    for (bool hasChanged = true; std::exchange(hasChanged, false);) {
        for (std::size_t rule = 0; rule < nodes_.size(); ++rule) {
            const Node& node = nodes_[rule];
            if (ends[rule])
                continue;
            ends[rule] = node.kind == Kind::Choice ? std::ranges::any_of(node.parts, canEnd)
                                                   : (node.kind == Kind::Repeat && node.least == 0) ||
                                                         std::ranges::all_of(node.parts, canEnd);
            hasChanged |= ends[rule];
        }
    }
    for (Node& node : nodes_) {
        if (node.kind == Kind::Choice)
            std::erase_if(node.parts, [&](Rule option) { return !canEnd(option); });
        else if (node.kind == Kind::Repeat && !canEnd(node.parts.front()))
            node.most = 0;
    }
    return canEnd(root);
}

} // namespace parlor
