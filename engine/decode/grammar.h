#pragma once

#include "engine/base/token.h"

#include <functional>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

namespace parlor {

/// A context-free grammar whose symbols are bytes and whole tokens. Only choices may recurse on the left.
class Grammar {
public:
    using Rule = int;
    using Symbol = int;

    static constexpr int unbounded = std::numeric_limits<int>::max();
    static constexpr Symbol byteSymbols = 256;
    static constexpr Symbol symbolOf(Token token) { return byteSymbols + token; }

    enum class Kind { Symbols, Sequence, Choice, Repeat, Distinct };

    static constexpr std::size_t mostDistinct = 256;

    struct Node {
        Kind kind;
        int least = 0; ///< The range of symbols, or of repeats.
        int most = 0;
        std::vector<Rule> parts = {}; ///< For Distinct, the items and then their separator.
    };

    Grammar();

    /// Each of these throws an Error once the grammar is too large.
    Rule range(Symbol first, Symbol last);
    Rule text(std::string_view bytes);
    Rule oneOf(std::string_view bytes);
    Rule sequence(std::vector<Rule> parts);
    Rule choice(std::vector<Rule> options);
    Rule repeat(Rule rule, int least = 0, int most = unbounded);
    Rule optional(Rule rule) { return repeat(rule, 0, 1); }

    /// From `least` to `most` items, with separators between them.
    Rule list(Rule item, Rule separator, int least = 0, int most = unbounded);

    /// Likewise, with none of the items twice. There are at most `mostDistinct`, and some text must match each.
    Rule distinctList(std::vector<Rule> items, Rule separator, int least, int most);

    /// Any bytes that do not hold `marker`, whose first byte must not come again in it. Empty forbids nothing.
    Rule textWithout(std::string_view marker);

    /// A choice can be used before it has its options, which is how rules recurse.
    void addOption(Rule choice, Rule option) { nodes_[choice].parts.push_back(option); }

    /// Counts work that building the grammar takes, in comparisons. Throws an Error once there has been too much.
    void spend(std::size_t work);

    /// What `build` gives, with half of the size and the work that are left. If it throws an Error, its rules are
    /// removed.
    std::optional<Rule> attempt(const std::function<Rule()>& build);

    /// For each rule, whether a finite text matches it.
    std::vector<bool> rulesThatEnd() const;

    /// Removes what no finite text matches, so that whatever has been begun can be finished. Returns whether any text
    /// matches `root`.
    bool prune(Rule root);

    const Node& operator[](Rule rule) const { return nodes_[rule]; }

private:
    struct Limits {
        std::size_t size = 1'000'000;
        std::size_t work = 100'000'000;
    };

    Rule add(Node node);

    std::vector<Node> nodes_; ///< The first are the single bytes.
    std::size_t size_ = 0;
    std::size_t work_ = 0;
    Limits limits_;
};

} // namespace parlor
