#include "app/documents/layout/lines.h"

#include <QRegularExpression>
#include <QSet>

#include <unicode/ubidi.h>

#include <cmath>
#include <map>
#include <span>

// Distances are in ems: multiples of the size of the text.
namespace parlor::app::layout {
namespace {

constexpr double wordGap = 0.14;
constexpr double cellGap = 0.9;

bool isSpace(const Glyph& glyph) {
    return glyph.text == u" ";
}

bool isMark(const Glyph& glyph) {
    return glyph.text.isEmpty() || glyph.text[0].category() == QChar::Mark_NonSpacing;
}

/// The glyph whose baseline and size are the text's own. Subscripts and superscripts may outnumber it, but are smaller.
const Glyph& mainGlyph(std::span<const Glyph> glyphs) {
    std::map<std::pair<long, long>, double> weights;
    const Glyph* main = glyphs.data();
    double most = 0;
    for (const Glyph& glyph : glyphs) {
        double& weight = weights[{std::lround(2 * glyph.y), std::lround(2 * glyph.size)}];
        // A bracket or an operator may be of any size.
        weight +=
            isSpace(glyph) || isMark(glyph)
                ? 0
                : std::pow(glyph.size, 4) / (glyph.text.size() > 1 || glyph.text[0].isLetterOrNumber() ? 1 : 1000);
        if (weight > most)
            std::tie(main, most) = std::pair(&glyph, weight);
    }
    return *main;
}

bool isLevel(const Glyph& first, const Glyph& second, double tolerance) {
    const auto [smaller, larger] = std::minmax(first.size, second.size);
    return std::abs(first.y - second.y) < tolerance * std::min(larger, 1.8 * smaller);
}

/// `anchor` is the line's latest glyph of full size.
bool goesOn(const Glyph& anchor, const Glyph& last, const Glyph& next) {
    const double gap = (next.left - last.right) / anchor.size;
    const double tolerance = gap < -2                                                         ? 0.3
                             : gap > 1                                                        ? 0.45
                             : next.size < 0.9 * anchor.size || anchor.size < 0.9 * next.size ? 0.75
                                                                                              : 0.6;
    return next.angle == last.angle &&
           (isLevel(anchor, next, tolerance) || isLevel(last, next, gap > 1 || gap < -2 ? 0.1 : tolerance * 0.8));
}

bool isSameText(std::span<const Glyph> first, std::span<const Glyph> second) {
    return std::ranges::equal(first, second, {}, &Glyph::text, &Glyph::text);
}

/// Stretches that were drawn in one go stay whole, so that scripts over one another do not mix.
Glyphs fromLeftToRight(std::span<const Glyph> glyphs) {
    std::vector<std::span<const Glyph>> stretches;
    for (std::size_t start = 0, end = 1; start < glyphs.size(); start = end++) {
        for (; end < glyphs.size(); ++end) {
            const Glyph& last = glyphs[end - 1];
            const Glyph& next = glyphs[end];
            if (!isMark(next) && !isMark(last) &&
                (next.left < last.left || next.left > last.right + cellGap * last.size))
                break;
        }
        stretches.push_back(glyphs.subspan(start, end - start));
    }
    std::ranges::stable_sort(stretches, {}, [](std::span<const Glyph> stretch) { return stretch[0].left; });
    Glyphs sorted;
    std::span<const Glyph> before;
    for (const std::span<const Glyph> stretch : stretches) {
        // A shadow, or bold that is printed twice.
        const bool isCopy = isSameText(before, stretch) && isLevel(before[0], stretch[0], 0.2) &&
                            stretch[0].left - before[0].left < (stretch[0].right - stretch[0].left) / 2;
        if (!isCopy)
            sorted.insert(sorted.end(), stretch.begin(), stretch.end());
        before = stretch;
    }
    return sorted;
}

void addLineOfGlyphs(Lines& lines, std::span<const Glyph> glyphs) {
    if (std::ranges::all_of(glyphs, isSpace))
        return;
    const Glyph& main = mainGlyph(glyphs);
    lines.push_back({{}, 0, 0, main.y, main.size, main.angle});
    lines.back().add(fromLeftToRight(glyphs));
}

Look::Height heightOf(const Glyph& glyph, const Glyph& main) {
    // Such signs hang from their tops, or are centred on the line.
    constexpr QStringView unaligned = u"∑∏∫∮⋃⋂√•·●▪()[]{}|";
    const double shift = (glyph.y - main.y) / main.size;
    const bool isSmaller = glyph.size < 0.92 * main.size;
    if (glyph.text.isEmpty() || glyph.size > 1.1 * main.size || glyph.isInvisible ||
        (!isSmaller && unaligned.contains(glyph.text[0])))
        return Look::Height::Normal;
    if (shift > (isSmaller ? 0.15 : 0.22))
        return Look::Height::Raised;
    return shift < (isSmaller ? -0.06 : -0.18) ? Look::Height::Lowered : Look::Height::Normal;
}

QString written(std::span<const Glyph> glyphs, const Glyph& main, int depth) {
    constexpr int mostDepth = 4;
    MarkedText text;
    for (std::size_t start = 0, end = 1; start < glyphs.size(); start = end++) {
        const Glyph& first = glyphs[start];
        Look look = depth > 0 ? Look() : first.look;
        look.height =
            isSpace(first) || isMark(first) || depth == mostDepth ? Look::Height::Normal : heightOf(first, main);
        if (look.height == Look::Height::Normal) {
            text.add(first.text, look);
            continue;
        }
        // A script's own scripts are smaller again, and may come near the baseline.
        for (std::size_t next = end; next < glyphs.size(); ++next) {
            if (isSpace(glyphs[next]))
                continue;
            if (heightOf(glyphs[next], main) != look.height && glyphs[next].size > 0.92 * first.size)
                break;
            end = next + 1;
        }
        text.add(written(glyphs.subspan(start, end - start), first, depth + 1), look);
    }
    return text.take();
}

bool isRightToLeft(const Glyph& glyph) {
    const QChar::Direction direction = glyph.text.isEmpty() ? QChar::DirON : glyph.text[0].direction();
    return direction == QChar::DirR || direction == QChar::DirAL;
}

/// Some programs say what a mirrored bracket stands for, and others what it looks like.
void turnBrackets(Glyphs& glyphs) {
    const auto isBracket = [](const Glyph& glyph) {
        return glyph.text.size() == 1 && QStringView(u"()[]").contains(glyph.text[0]);
    };
    const auto first = std::ranges::find_if(glyphs, isBracket);
    const auto last = std::find_if(glyphs.rbegin(), glyphs.rend(), isBracket);
    if (first == glyphs.end() || first->text[0].category() != QChar::Punctuation_Close ||
        last->text[0].category() != QChar::Punctuation_Open)
        return;
    for (Glyph& glyph : glyphs)
        if (isBracket(glyph))
            glyph.text = glyph.text[0].mirroredChar();
}

void putInReadingOrder(Glyphs& glyphs) {
    const auto rightToLeft = std::ranges::count_if(glyphs, isRightToLeft);
    if (rightToLeft == 0)
        return;
    std::u16string sample;
    for (const Glyph& glyph : glyphs)
        sample += glyph.text.isEmpty() || glyph.text[0].isSurrogate() ? u'*' : glyph.text[0].unicode();
    const auto letters = std::ranges::count_if(sample, [](char16_t each) { return QChar(each).isLetter(); });
    const icu::LocalUBiDiPointer bidi(ubidi_open());
    ubidi_setReorderingMode(bidi.getAlias(), UBIDI_REORDER_INVERSE_LIKE_DIRECT);
    UErrorCode status = U_ZERO_ERROR;
    ubidi_setPara(bidi.getAlias(), sample.data(), static_cast<int>(sample.size()),
                  2 * rightToLeft >= letters ? UBIDI_RTL : UBIDI_LTR, nullptr, &status);
    std::vector<int> order(sample.size());
    ubidi_getVisualMap(bidi.getAlias(), order.data(), &status);
    if (U_FAILURE(status))
        return;
    Glyphs ordered;
    for (const int index : order)
        ordered.push_back(glyphs[index]);
    glyphs = std::move(ordered);
    turnBrackets(glyphs);
}

bool isIdeograph(const Glyph& glyph) {
    return !glyph.text.isEmpty() && ((glyph.text[0] >= u'\u3000' && glyph.text[0] <= u'\u9FFF') ||
                                     (glyph.text[0] >= u'\uFF00' && glyph.text[0] <= u'\uFF65'));
}

/// The gap between the letters of spaced-out text, which has spaces of its own between its words.
double letterSpacingOf(const Glyphs& glyphs) {
    std::vector<double> gaps;
    for (std::size_t i = 1; i < glyphs.size(); ++i)
        gaps.push_back((glyphs[i].left - glyphs[i - 1].right) / glyphs[i].size);
    if (gaps.size() < 4)
        return 0;
    std::ranges::sort(gaps);
    const double usual = gaps[gaps.size() / 4];
    return usual > 0 && usual < (std::ranges::any_of(glyphs, isSpace) ? cellGap : 0.2) ? usual : 0;
}

} // namespace

void Line::add(const Glyphs& more) {
    if (more.empty())
        return;
    const auto place =
        std::ranges::find_if(glyphs, [&](const Glyph& glyph) { return (glyph.left + glyph.right) / 2 > more[0].left; });
    glyphs.insert(place, more.begin(), more.end());
    left = INFINITY;
    right = -INFINITY;
    for (const Glyph& glyph : glyphs) {
        left = isSpace(glyph) ? left : std::min(left, glyph.left);
        right = isSpace(glyph) ? right : std::max(right, glyph.right);
    }
}

Lines linesOf(const Glyphs& glyphs) {
    Lines lines;
    for (std::size_t start = 0, end = 1; start < glyphs.size(); start = end++) {
        const Glyph* anchor = &glyphs[start];
        for (; end < glyphs.size() && goesOn(*anchor, glyphs[end - 1], glyphs[end]); ++end)
            if (glyphs[end].size >= 0.9 * anchor->size || anchor->size > 2.2 * glyphs[end].size)
                anchor = &glyphs[end];
        addLineOfGlyphs(lines, std::span(glyphs).subspan(start, end - start));
    }
    return lines;
}

std::vector<Cell> cellsOf(const Line& line) {
    const double letterSpacing = letterSpacingOf(line.glyphs);
    std::vector<Cell> cells;
    Glyphs words;
    double right = 0;
    const auto finish = [&] {
        const double left = words[0].left;
        putInReadingOrder(words);
        cells.push_back({written(words, mainGlyph(words), 0), left, right});
        words.clear();
    };
    bool hasSpace = false;
    for (const Glyph& glyph : line.glyphs) {
        if (isSpace(glyph)) {
            hasSpace = true;
            continue;
        }
        if (!words.empty()) {
            const Glyph& last = words.back();
            const double gap = (glyph.left - right) / std::max(glyph.size, last.size) - letterSpacing;
            if (glyph.startsCell || gap > (hasSpace ? 1.3 * cellGap : cellGap)) {
                finish();
            } else if (hasSpace || gap > (isIdeograph(glyph) && isIdeograph(last) ? 0.5 : wordGap)) {
                Glyph space = last;
                space.text = " ";
                space.look = last.look == glyph.look ? last.look : Look();
                words.push_back(space);
            }
        }
        right = words.empty() ? glyph.right : std::max(right, glyph.right);
        words.push_back(glyph);
        hasSpace = false;
    }
    if (!words.empty())
        finish();
    return cells;
}

QString withWordsJoined(const QString& text) {
    static const QRegularExpression compound(R"((?<!\p{L})(?=(\p{L}++-\p{L}++)))");
    static const QRegularExpression broken(R"((?<!\p{L})(\p{L}++)[-‐]\n(\p{L}++))");
    static const QRegularExpression wholeWord(R"((\b([Ss]elf|[Ww]ell)|-(of|to|the|and|by))$)");
    if (!text.contains(u"-\n") && !text.contains(u"‐\n"))
        return text;
    QSet<QString> compounds;
    for (const QRegularExpressionMatch& match : compound.globalMatch(text))
        compounds << match.captured(1).toLower();
    QString joined;
    qsizetype done = 0;
    for (const QRegularExpressionMatch& match : broken.globalMatch(text)) {
        const QString start = match.captured(1);
        const QString end = match.captured(2);
        const bool keepsHyphen =
            start.size() == 1 || start.back().isUpper() != end.front().isUpper() ||
            compounds.contains((start + u'-' + end).toLower()) ||
            text.mid(std::max<qsizetype>(match.capturedEnd(1) - 6, 0), std::min<qsizetype>(match.capturedEnd(1), 6))
                .contains(wholeWord);
        joined += text.mid(done, match.capturedStart() - done) + start + (keepsHyphen ? "-" : "") + end;
        done = match.capturedEnd();
    }
    return joined + text.mid(done);
}

} // namespace parlor::app::layout
