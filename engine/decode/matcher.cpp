#include "engine/decode/matcher.h"

#include <algorithm>

namespace parlor {
namespace {

constexpr std::size_t mostMatchingWork = 4'000'000;
constexpr std::size_t mostPlaces = 1'000'000;
constexpr std::size_t widestState = 20'000;
constexpr std::size_t mostRemembered = 1'000'000;

} // namespace

std::size_t Matcher::Hash::operator()(const Place& place) const {
    constexpr std::size_t odd = 0x9E3779B97F4A7C15U;
    return (place.rule * odd + place.done) * odd + place.then;
}

Matcher::Matcher(const Grammar& grammar, Grammar::Rule root) : grammar_(grammar), root_(root) {
    startAfresh(expand({placeOf({root, 0, end})}));
}

Matcher::State Matcher::beforeAnyText() {
    return stateOf(expand({placeOf({root_, 0, end})}));
}

Matcher::State Matcher::after(State state, Grammar::Symbol symbol) {
    Places open;
    spend(states_[state]->size() / 8);
    for (const int index : *states_[state]) {
        if (index == end)
            continue;
        const Grammar::Node& node = grammar_[places_[index].rule];
        if (symbol >= node.least && symbol <= node.most)
            open.push_back(places_[index].then);
    }
    const State next = open.empty() ? dead : stateOf(expand(std::move(open)));
    if (symbol < Grammar::byteSymbols)
        steps_[state][symbol] = next;
    return next;
}

Matcher::State Matcher::after(State state, std::string_view bytes) {
    for (const char byte : bytes)
        state = afterByte(state, byte);
    return state;
}

bool Matcher::isComplete(State state) const {
    return state != dead && states_[state]->front() == end;
}

void Matcher::moveTo(State state) {
    start_ = state;
    work_ = 0;
    if (remembered_ > mostRemembered)
        startAfresh(*states_[state]);
}

int Matcher::placeOf(const Place& place) {
    const auto [entry, isNew] = placeIndex_.try_emplace(place, static_cast<int>(places_.size()));
    if (isNew)
        places_.push_back(place);
    return entry->second;
}

int Matcher::indexOf(const Parts& parts) {
    const auto [entry, isNew] = partSetIndex_.try_emplace(parts, static_cast<int>(partSets_.size()));
    if (isNew)
        partSets_.push_back(parts);
    return entry->second;
}

void Matcher::enterDistinct(Place place, Places& open) {
    const Grammar::Node& node = grammar_[place.rule];
    const std::size_t separator = node.parts.size() - 1;
    Parts done = partSets_[place.done];
    const auto enter = [&](std::size_t part) {
        const int then = placeOf({place.rule, indexOf(Parts(done).set(part)), place.then});
        open.push_back(placeOf({node.parts[part], 0, then}));
    };
    if (!done[separator]) {
        const auto count = static_cast<int>(done.count());
        if (count >= node.least)
            open.push_back(place.then);
        if (count == node.most)
            return;
        if (count > 0) {
            enter(separator);
            return;
        }
    }
    done.reset(separator);
    for (std::size_t item = 0; item < separator; ++item)
        if (!done[item])
            enter(item);
}

Matcher::Places Matcher::expand(Places open) {
    Places waiting;
    std::vector<bool> seen;
    while (!open.empty()) {
        const int index = open.back();
        open.pop_back();
        spend(1);
        const std::size_t slot = index - end;
        if (slot >= seen.size())
            seen.resize(2 * slot + 1);
        if (seen[slot])
            continue;
        seen[slot] = true;
        if (index == end || grammar_[places_[index].rule].kind == Grammar::Kind::Symbols) {
            waiting.push_back(index);
            continue;
        }
        const auto [rule, done, then] = places_[index];
        const Grammar::Node& node = grammar_[rule];
        if (node.kind == Grammar::Kind::Choice) {
            for (const Grammar::Rule option : node.parts)
                open.push_back(placeOf({option, 0, then}));
        } else if (node.kind == Grammar::Kind::Repeat) {
            // Without an upper bound, counting stops at the lower one, so that the states repeat too.
            const int count = node.most == Grammar::unbounded ? std::min(done + 1, node.least) : done + 1;
            if (done < node.most)
                open.push_back(placeOf({node.parts.front(), 0, placeOf({rule, count, then})}));
            if (done >= node.least)
                open.push_back(then);
        } else if (node.kind == Grammar::Kind::Distinct) {
            enterDistinct(places_[index], open);
        } else if (node.parts.empty()) {
            open.push_back(then);
        } else {
            const bool isLast = done + 1 == std::ssize(node.parts);
            open.push_back(placeOf({node.parts[done], 0, isLast ? then : placeOf({rule, done + 1, then})}));
        }
    }
    if (waiting.size() > widestState)
        throw TooAmbiguous();
    std::ranges::sort(waiting);
    return waiting;
}

Matcher::State Matcher::stateOf(Places places) {
    const auto [entry, isNew] = stateIndex_.try_emplace(std::move(places), static_cast<State>(states_.size()));
    if (isNew) {
        states_.push_back(&entry->first);
        steps_.emplace_back().fill(unknown);
        remembered_ += Grammar::byteSymbols + entry->first.size();
        spend(Grammar::byteSymbols);
    }
    return entry->second;
}

void Matcher::startAfresh(Places places) {
    stateIndex_.clear();
    states_.clear();
    steps_.clear();
    remembered_ = 0;
    stateOf({});
    start_ = stateOf(std::move(places));
}

void Matcher::spend(std::size_t work) {
    work_ += work;
    if (work_ > mostMatchingWork || places_.size() > mostPlaces)
        throw TooAmbiguous();
}

} // namespace parlor
