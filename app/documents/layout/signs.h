#pragma once

#include "app/documents/layout/page.h"

#include <span>

/// Signs that are drawn in several pieces. Rules are in ascending order of y.
namespace parlor::app::layout {

/// Puts an accent that is drawn apart on its letter, and drops the second copy of a glyph that is printed twice for
/// bold.
void joinOverprints(Glyphs& glyphs);
/// Brackets what stands under the bar of a root.
void bracketRoots(Glyphs& glyphs, const std::vector<Rule>& rules);
/// Makes one glyph of what stands over and under a fraction's bar.
void joinFractions(Glyphs& glyphs, const std::vector<Rule>& rules);

/// The rules between two heights.
std::span<const Rule> rulesBetween(const std::vector<Rule>& rules, double low, double high);

/// Puts the vowel marks of Arabic and Hebrew on their letters. They may be drawn before those, and far from the
/// baseline.
void joinVowelMarks(Glyphs& glyphs);

/// TeX's oldest fonts have no underscore, so it draws a short rule.
void addUnderscores(Glyphs& glyphs, const std::vector<Rule>& rules);

} // namespace parlor::app::layout
