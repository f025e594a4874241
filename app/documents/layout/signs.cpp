#include "app/documents/layout/signs.h"

#include "app/documents/layout/lines.h"

#include <cmath>
#include <map>

namespace parlor::app::layout {
namespace {

/// The most glyphs under a root, or on one side of a fraction's bar.
constexpr std::size_t longestPart = 200;

double centre(const Glyph& glyph) {
    return (glyph.left + glyph.right) / 2;
}

/// The combining form of an accent that stands over or under a letter. Null otherwise.
QChar accentOn(const Glyph& letter, const Glyph& accent) {
    constexpr QStringView spacing = u"`´ˆ˜¯˘˙¨˚˝ˇ¸˛";
    constexpr QStringView combining = u"\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030A\u030B\u030C\u0327\u0328";
    const qsizetype place = accent.text.size() == 1 ? spacing.indexOf(accent.text[0]) : -1;
    const bool isOn = place >= 0 && !letter.text.isEmpty() && letter.text[0].isLetter() &&
                      centre(accent) > letter.left && centre(accent) < letter.right &&
                      std::abs(accent.y - letter.y) < letter.size / 2;
    return isOn ? combining[place] : QChar();
}

bool isCopy(const Glyph& first, const Glyph& second) {
    return first.text == second.text && std::abs(first.left - second.left) < (first.right - first.left) / 4 &&
           std::abs(first.y - second.y) < first.size / 10;
}

bool isVowelMark(const Glyph& glyph) {
    return !glyph.text.isEmpty() && glyph.text[0] >= u'\u0591' && glyph.text[0] <= u'\u06FF' &&
           glyph.text[0].category() == QChar::Mark_NonSpacing;
}

/// Such a mark has no width, and its shape lies to the right of its place.
double distanceOf(const Glyph& mark, const Glyph& letter) {
    if (letter.text.isEmpty() || !letter.text[0].isLetter() || std::abs(mark.y - letter.y) > 1.5 * letter.size)
        return INFINITY;
    const double x = mark.left + 0.1 * mark.size;
    return std::max(letter.left - x, x - letter.right);
}

bool isBeside(const Glyph& glyph, const Rule& rule, bool isOver) {
    const double height = (glyph.y - rule.y) * (isOver ? 1 : -1);
    return glyph.angle == 0 && centre(glyph) > rule.left && centre(glyph) < rule.right && height > 0 &&
           height < 2.5 * glyph.size;
}

/// How many of the glyphs after a root's sign stand under its bar.
std::size_t radicandLength(const Glyph& root, std::span<const Glyph> rest, const std::vector<Rule>& rules) {
    if (rest.empty())
        return 0;
    // The root may itself stand on a fraction's bar.
    double floor = -INFINITY;
    for (const Rule& rule : rulesBetween(rules, rest[0].y - 3 * root.size, rest[0].y))
        floor = rule.left < centre(root) && rule.right > root.right ? rule.y : floor;
    for (const Rule& bar : rulesBetween(rules, rest[0].y, rest[0].y + 3 * root.size)) {
        if (std::abs(bar.left - root.right) > 0.2 * root.size)
            continue;
        std::size_t length = 0;
        while (length < std::min(rest.size(), longestPart) && rest[length].y > floor &&
               isBeside(rest[length], bar, false))
            ++length;
        return length;
    }
    return 0;
}

/// How much wider the rule is than glyphs that are centred on it. Infinite for others.
double slackOf(std::span<const Glyph> glyphs, const Rule& rule) {
    const double before = std::ranges::min(glyphs, {}, &Glyph::left).left - rule.left;
    const double after = rule.right - std::ranges::max(glyphs, {}, &Glyph::right).right;
    return std::abs(before - after) < 0.35 * glyphs[0].size && before > -0.2 * glyphs[0].size ? before + after
                                                                                              : INFINITY;
}

/// The rule under the end of `done` is a fraction's bar if `rest` starts with a denominator. Returns its length, or 0.
std::size_t joinFraction(Glyphs& done, std::span<const Glyph> rest, const Rule& bar, const std::vector<Rule>& rules) {
    std::size_t over = 0;
    while (over < std::min(done.size(), longestPart) && isBeside(done[done.size() - 1 - over], bar, true))
        ++over;
    std::size_t under = 0;
    while (under < std::min(rest.size(), longestPart) && isBeside(rest[under], bar, false))
        ++under;
    if (over == 0 || under == 0)
        return 0;
    const std::span<const Glyph> numerator = std::span(done).last(over);
    const std::span<const Glyph> denominator = rest.first(under);
    const auto [least, most] = std::minmax({slackOf(numerator, bar), slackOf(denominator, bar)});
    const double size = numerator[0].size;
    if (least > 0.6 * size || std::isinf(most) || bar.y - denominator[0].y > 1.3 * size)
        return 0;

    // An underline is as close to its text, but has no neighbour whose baseline is just below it.
    Glyph fraction = numerator[0];
    fraction.y = bar.y - size / 4;
    bool isFraction = numerator[0].y - bar.y > 0.3 * size;
    const Glyph* before = over < done.size() ? &done[done.size() - 1 - over] : nullptr;
    for (const Glyph* neighbour : {under < rest.size() ? &rest[under] : nullptr, before}) {
        if (neighbour != nullptr && bar.y - neighbour->y > 0.1 * neighbour->size &&
            bar.y - neighbour->y < 0.5 * neighbour->size &&
            std::max(bar.left - neighbour->right, neighbour->left - bar.right) < neighbour->size) {
            isFraction = true;
            fraction.y = neighbour->y;
            fraction.size = neighbour->size;
        }
    }
    if (!isFraction)
        return 0;
    const auto words = [&](std::span<const Glyph> part) {
        Glyphs inner(part.begin(), part.end());
        joinFractions(inner, rules);
        QStringList texts;
        for (const Line& line : linesOf(inner))
            for (const Cell& cell : cellsOf(line))
                texts << cell.text;
        return texts.join(u' ');
    };
    fraction.text = "\\frac{" + words(numerator) + "}{" + words(denominator) + u'}';
    fraction.left = bar.left;
    fraction.right = bar.right;
    done.resize(done.size() - over);
    done.push_back(fraction);
    return under;
}

} // namespace

void joinOverprints(Glyphs& glyphs) {
    Glyphs joined;
    for (Glyph& glyph : glyphs) {
        if (joined.empty()) {
            joined.push_back(std::move(glyph));
            continue;
        }
        Glyph& last = joined.back();
        if (!accentOn(glyph, last).isNull())
            std::swap(glyph, last);
        if (const QChar accent = accentOn(last, glyph); !accent.isNull())
            last.text = (last.text.replace(u'ı', u'i') + accent).normalized(QString::NormalizationForm_C);
        else if (last.text == u"\u0338") // TeX draws the stroke of ≠ first.
            (last = glyph).text = (glyph.text + u'\u0338').normalized(QString::NormalizationForm_C);
        else if (!isCopy(last, glyph))
            joined.push_back(std::move(glyph));
    }
    glyphs = std::move(joined);
}

void joinVowelMarks(Glyphs& glyphs) {
    if (std::ranges::none_of(glyphs, isVowelMark))
        return;
    Glyphs joined;
    for (std::size_t i = 0, next = 0; i < glyphs.size(); ++i) {
        while (next < glyphs.size() && (next <= i || isVowelMark(glyphs[next])))
            ++next;
        Glyph& glyph = glyphs[i];
        const double before = isVowelMark(glyph) && !joined.empty() ? distanceOf(glyph, joined.back()) : INFINITY;
        const double after = isVowelMark(glyph) && next < glyphs.size() ? distanceOf(glyph, glyphs[next]) : INFINITY;
        if (std::min(before, after) < glyph.size)
            (before + 0.15 * glyph.size < after ? joined.back() : glyphs[next]).text += glyph.text;
        else
            joined.push_back(std::move(glyph));
    }
    glyphs = std::move(joined);
}

void addUnderscores(Glyphs& glyphs, const std::vector<Rule>& rules) {
    Glyphs all;
    for (std::size_t i = 0; i < glyphs.size(); ++i) {
        const Glyph& glyph = glyphs[i];
        all.push_back(glyph);
        if (i + 1 == glyphs.size() || glyph.angle != 0 || glyphs[i + 1].left - glyph.right < glyph.size / 4)
            continue;
        const auto level = rulesBetween(rules, glyph.y - 0.05 * glyph.size, glyph.y + 0.1 * glyph.size);
        const auto rule = std::ranges::find_if(level, [&](const Rule& each) {
            const double width = (each.right - each.left) / glyph.size;
            return width > 0.2 && width < 0.6 && each.left > glyph.right &&
                   each.left < glyph.right + 0.15 * glyph.size && each.right < glyphs[i + 1].left + 0.1 * glyph.size;
        });
        if (rule != level.end()) {
            Glyph& underscore = all.emplace_back(glyph);
            underscore.text = "_";
            underscore.left = glyph.right;
            underscore.right = rule->right;
        }
    }
    glyphs = std::move(all);
}

void bracketRoots(Glyphs& glyphs, const std::vector<Rule>& rules) {
    Glyphs bracketed;
    std::multimap<std::size_t, Glyph> closings;
    for (std::size_t i = 0; i < glyphs.size(); ++i) {
        Glyph& glyph = bracketed.emplace_back(glyphs[i]);
        if (const std::size_t length =
                glyph.text == u"√" ? radicandLength(glyph, std::span(glyphs).subspan(i + 1), rules) : 0) {
            // TeX hangs the sign from the bar. The closing bracket stands on the baseline, after any script.
            glyph.text += u'(';
            glyph.y = glyphs[i + 1].y;
            glyph.size = glyphs[i + 1].size;
            const double end = glyphs[i + length].right;
            closings.emplace(i + length, Glyph{")", end - 0.1, end, glyph.y, glyph.size});
        }
        while (auto closing = closings.extract(i))
            bracketed.push_back(closing.mapped());
    }
    glyphs = std::move(bracketed);
}

void joinFractions(Glyphs& glyphs, const std::vector<Rule>& rules) {
    Glyphs done;
    for (std::size_t i = 0; i < glyphs.size();) {
        std::size_t taken = 0;
        if (!done.empty() && glyphs[i].left < done.back().right && done.back().y - glyphs[i].y < 4 * glyphs[i].size)
            for (const Rule& bar : rulesBetween(rules, glyphs[i].y, done.back().y))
                taken = taken > 0 ? taken : joinFraction(done, std::span(glyphs).subspan(i), bar, rules);
        if (taken == 0)
            done.push_back(glyphs[i]);
        i += std::max<std::size_t>(taken, 1);
    }
    glyphs = std::move(done);
}

std::span<const Rule> rulesBetween(const std::vector<Rule>& rules, double low, double high) {
    const auto first = std::ranges::lower_bound(rules, low, {}, &Rule::y);
    return {first, std::ranges::upper_bound(first, rules.end(), high, {}, &Rule::y)};
}

} // namespace parlor::app::layout
