#pragma once

#include "engine/base/token.h"

#include <span>
#include <vector>

namespace parlor {

/// The tokens that are worth a guess, so that a drafter need not read all of its output matrix: the commonest, which
/// have the lowest ids, and the neighbours of those in the latest text.
class Shortlist {
public:
    explicit Shortlist(std::size_t vocabulary) : vocabulary_(vocabulary) {}

    void follow(std::span<const Token> text);

    /// As in LogitOptions. It is empty, for all, while the text keeps leaving the list, as some languages do.
    std::span<const Token> groups() const { return groups_; }

    /// How much of the vocabulary is listed as a rule.
    static double typicalShare(std::size_t vocabulary);

private:
    std::size_t vocabulary_;
    std::vector<bool> isListed_;
    std::vector<Token> groups_;
};

} // namespace parlor
