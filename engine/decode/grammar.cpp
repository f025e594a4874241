#include "engine/decode/grammar.h"

#include "engine/base/fail.h"

#include <algorithm>
#include <utility>

namespace parlor {
namespace {

/// What attempts leave for the rules around them.
constexpr std::size_t reservedSize = 100'000;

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
    if (size_ > limits_.size)
        fail("The schema is too large to enforce.");
    nodes_.push_back(std::move(node));
    return static_cast<Rule>(nodes_.size() - 1);
}

void Grammar::spend(std::size_t work) {
    work_ += work;
    if (work_ > limits_.work)
        fail("The schema is too large to enforce.");
}

std::optional<Grammar::Rule> Grammar::attempt(const std::function<Rule()>& build) {
    const auto halfway = [](std::size_t used, std::size_t limit) { return (used + limit) / 2; };
    const std::size_t count = nodes_.size();
    const std::size_t size = size_;
    const Limits whole =
        std::exchange(limits_, {halfway(size_, limits_.size - reservedSize), halfway(work_, limits_.work)});
    std::optional<Rule> rule;
    try {
        rule = build();
    } catch (const Error&) {
        nodes_.resize(count);
        size_ = size;
    }
    limits_ = whole;
    return rule;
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

Grammar::Rule Grammar::distinctList(std::vector<Rule> items, Rule separator, int least, int most) {
    most = std::min(most, static_cast<int>(items.size()));
    items.push_back(separator);
    return least <= most ? add({Kind::Distinct, least, most, std::move(items)}) : choice({});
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

std::vector<bool> Grammar::rulesThatEnd() const {
    std::vector<std::vector<Rule>> users(nodes_.size());
    std::vector<std::size_t> awaited(nodes_.size()); // How many more of its parts must be known to end.
    std::vector<Rule> news;
    for (Rule rule = 0; rule < std::ssize(nodes_); ++rule) {
        const Node& node = nodes_[rule];
        for (const Rule part : node.parts)
            users[part].push_back(rule);
        awaited[rule] = node.kind == Kind::Choice                      ? 1
                        : node.kind == Kind::Repeat && node.least == 0 ? 0
                                                                       : node.parts.size();
        if (awaited[rule] == 0)
            news.push_back(rule);
    }
    std::vector<bool> ends(nodes_.size());
    while (!news.empty()) {
        const Rule rule = news.back();
        news.pop_back();
        ends[rule] = true;
        for (const Rule user : users[rule]) {
            if (awaited[user] == 1)
                news.push_back(user);
            if (awaited[user] > 0)
                --awaited[user];
        }
    }
    return ends;
}

bool Grammar::prune(Rule root) {
    const std::vector<bool> ends = rulesThatEnd();
    const auto canEnd = [&](Rule rule) -> bool { return ends[rule]; };
    for (Node& node : nodes_) {
        if (node.kind == Kind::Choice)
            std::erase_if(node.parts, [&](Rule option) { return !canEnd(option); });
        else if (node.kind == Kind::Repeat && !canEnd(node.parts.front()))
            node.most = 0;
    }
    return canEnd(root);
}

} // namespace parlor
