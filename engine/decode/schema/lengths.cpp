#include "engine/decode/schema/lengths.h"

#include <algorithm>
#include <map>

namespace parlor::schema {
namespace {

using Rule = Grammar::Rule;

/// What these cost, in the comparisons that a grammar counts.
constexpr std::size_t patternPlaceWork = 100;
constexpr std::size_t countedStepWork = 50;

/// A pattern as places between its characters, each of which is worked out when it is first reached.
class PatternWalk {
public:
    static constexpr int end = -1;

    /// What may come at a place.
    struct Exits {
        bool mayEnd = false;
        std::vector<std::pair<Rule, int>> steps; ///< A character, and the place after it.
    };

    PatternWalk(Grammar& grammar, const Pattern& pattern) : grammar_(grammar), pattern_(pattern) {}

    int start() { return placeOf({pattern_.strings.rule, 0, end}); }

    const Exits& exits(int place) {
        const auto [entry, isNew] = exits_.try_emplace(place);
        if (isNew)
            entry->second = findExits(place);
        return entry->second;
    }

    /// All that may follow a place, of whatever length.
    Rule rest(int place) {
        std::vector<Rule> parts;
        for (; place != end; place = places_[place].then) {
            const auto [rule, done, then] = places_[place];
            const Grammar::Node& node = grammar_[rule];
            if (done == 0)
                parts.push_back(rule);
            else if (node.kind == Grammar::Kind::Sequence)
                parts.insert(parts.end(), node.parts.begin() + done, node.parts.end());
            else
                parts.push_back(grammar_.repeat(node.parts.front(), std::max(node.least - done, 0),
                                                node.most == Grammar::unbounded ? node.most : node.most - done));
        }
        return grammar_.sequence(std::move(parts));
    }

private:
    /// A rule, how many of its parts or repeats are done, and the place that follows it.
    struct Place {
        Rule rule;
        int done;
        int then;

        auto operator<=>(const Place&) const = default;
    };

    int placeOf(const Place& place) {
        grammar_.spend(patternPlaceWork);
        const auto [entry, isNew] = placeIndex_.try_emplace(place, static_cast<int>(places_.size()));
        if (isNew)
            places_.push_back(place);
        return entry->second;
    }

    Exits findExits(int from) {
        Exits exits;
        std::set<int> seen;
        for (std::vector<int> open{from}; !open.empty();) {
            const int place = open.back();
            open.pop_back();
            exits.mayEnd |= place == end;
            if (place == end || !seen.insert(place).second)
                continue;
            const auto [rule, done, then] = places_[place];
            const Grammar::Node& node = grammar_[rule];
            if (pattern_.characters.contains(rule)) {
                exits.steps.emplace_back(rule, then);
            } else if (node.kind == Grammar::Kind::Choice) {
                for (const Rule option : node.parts)
                    open.push_back(placeOf({option, 0, then}));
            } else if (node.kind == Grammar::Kind::Repeat) {
                const int count = node.most == Grammar::unbounded ? std::min(done + 1, node.least) : done + 1;
                if (done < node.most)
                    open.push_back(placeOf({node.parts.front(), 0, placeOf({rule, count, then})}));
                if (done >= node.least)
                    open.push_back(then);
            } else {
                const bool isDone = done == std::ssize(node.parts);
                open.push_back(isDone ? then : placeOf({node.parts[done], 0, placeOf({rule, done + 1, then})}));
            }
        }
        return exits;
    }

    Grammar& grammar_;
    const Pattern& pattern_;
    std::vector<Place> places_;
    std::map<Place, int> placeIndex_;
    std::map<int, Exits> exits_;
};

/// For each length up to `last` that a string can start with, the places that it may have reached.
std::vector<std::vector<int>> placesByLength(Grammar& grammar, PatternWalk& walk, int last) {
    std::vector<std::vector<int>> reached{{walk.start()}};
    while (std::ssize(reached) <= last && !reached.back().empty()) {
        std::set<int> next;
        for (const int place : reached.back()) {
            const auto& steps = walk.exits(place).steps;
            grammar.spend(countedStepWork * (1 + steps.size()));
            for (const auto& step : steps)
                next.insert(step.second);
        }
        reached.emplace_back(next.begin(), next.end());
    }
    return reached;
}

} // namespace

std::optional<Rule> stringsOfLengths(Grammar& grammar, const Pattern& pattern, int shortest, int longest) {
    // If no string is too long, counting can stop once one is long enough.
    const bool isCapped = longest != Grammar::unbounded && pattern.strings.longest > longest;
    const int last = isCapped ? longest : shortest;
    PatternWalk walk(grammar, pattern);
    const std::vector<std::vector<int>> reached = placesByLength(grammar, walk, last);

    // From the last character back. Places with the same future share a rule, and those with none get no rule.
    using Future = std::pair<bool, std::vector<std::pair<Rule, Rule>>>;
    std::map<Future, Rule> shared;
    const auto ruleOf = [&](const Future& future) {
        const auto [entry, isNew] = shared.try_emplace(future);
        if (isNew) {
            std::vector<Rule> options;
            options.reserve(future.second.size() + 1);
            for (const auto& [character, rest] : future.second)
                options.push_back(grammar.sequence({character, rest}));
            if (future.first)
                options.push_back(grammar.text(""));
            entry->second = grammar.choice(std::move(options));
        }
        return entry->second;
    };
    std::map<int, Rule> later;
    for (int length = static_cast<int>(reached.size()) - 1; length >= 0; --length) {
        std::map<int, Rule> rules;
        for (const int place : reached[length]) {
            if (length == last && !isCapped) {
                rules[place] = walk.rest(place);
                continue;
            }
            const PatternWalk::Exits& exits = walk.exits(place);
            Future future{exits.mayEnd && length >= shortest, {}};
            for (const auto& [character, next] : exits.steps)
                if (const auto rest = later.find(next); rest != later.end())
                    future.second.emplace_back(character, rest->second);
            if (future.first || !future.second.empty())
                rules[place] = ruleOf(future);
        }
        later = std::move(rules);
    }
    return later.empty() ? std::nullopt : std::optional(later.begin()->second);
}

} // namespace parlor::schema
