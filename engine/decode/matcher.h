#pragma once

#include "engine/decode/grammar.h"
#include "engine/decode/too_ambiguous.h"

#include <array>
#include <bitset>
#include <map>
#include <unordered_map>

namespace parlor {

/// Follows text through a grammar. A state is the set of all the places that the text may have reached, and each step
/// from a state is worked out once, so reading a byte is nearly always one look-up.
class Matcher {
public:
    using State = int;
    static constexpr State dead = 0;

    /// The grammar must outlive the matcher.
    Matcher(const Grammar& grammar, Grammar::Rule root);

    State start() const { return start_; }

    /// These four throw TooAmbiguous where following the grammar would hold everything else up.
    State beforeAnyText();
    State after(State state, Grammar::Symbol symbol);
    State after(State state, std::string_view bytes);
    State afterByte(State state, unsigned char byte) {
        const State known = steps_[state][byte];
        return known != unknown ? known : after(state, byte);
    }

    bool isComplete(State state) const;

    /// Since the last move, in places entered.
    std::size_t work() const { return work_; }

    /// Makes `state` the start. Every other state may be forgotten, which bounds the memory.
    void moveTo(State state);

private:
    static constexpr State unknown = -1;

    /// A place in the grammar: a rule, how many of its parts or repeats are done, and the place that follows it.
    /// In a list of distinct items, `done` is the index of the set of parts that are.
    struct Place {
        Grammar::Rule rule;
        int done;
        int then;

        bool operator==(const Place&) const = default;
    };
    struct Hash {
        std::size_t operator()(const Place& place) const;
    };
    using Places = std::vector<int>;
    static constexpr int end = -1;
    /// The separator's bit tells that an item must come next.
    using Parts = std::bitset<Grammar::mostDistinct + 1>;

    int placeOf(const Place& place);
    int indexOf(const Parts& parts);
    /// Adds the places that may come next in a list of distinct items.
    void enterDistinct(Place place, Places& open);
    /// Enters rules until each place waits for a symbol, or is the end.
    Places expand(Places open);
    State stateOf(Places places);
    void startAfresh(Places places);
    void spend(std::size_t work);

    const Grammar& grammar_;
    Grammar::Rule root_;
    std::vector<Place> places_;
    std::unordered_map<Place, int, Hash> placeIndex_;
    std::vector<Parts> partSets_{Parts()};
    std::unordered_map<Parts, int> partSetIndex_;
    std::map<Places, State> stateIndex_;
    std::vector<const Places*> states_;
    std::vector<std::array<State, Grammar::byteSymbols>> steps_;
    State start_ = dead;
    std::size_t work_ = 0; ///< Since the last move.
    std::size_t remembered_ = 0;
};

} // namespace parlor
