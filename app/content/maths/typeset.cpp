#include "app/content/maths/typeset.h"

namespace parlor::app::maths {
namespace {

constexpr double smallestScale = 0.75;
constexpr double lineGap = 0.35;

/// Where the line that starts at `first` ends: at the best break that does not leave it mostly empty.
qsizetype endOfLine(const QList<Typeset::Piece>& pieces, qsizetype first, double room) {
    double width = pieces[first].box.width;
    qsizetype best = first + 1;
    bool bestFills = false;
    for (qsizetype next = first + 1; next < pieces.size(); ++next) {
        if (pieces[next].start == Typeset::Forced)
            return next;
        if (!bestFills || pieces[next].start >= pieces[best].start) {
            best = next;
            bestFills = width > room * 0.4;
        }
        width += pieces[next].gapBefore + pieces[next].box.width;
        // The left side of an equation stays with a matrix that will not fit either way.
        if (width > room && (bestFills || pieces[next].box.width <= room))
            return best;
    }
    return pieces.size();
}

} // namespace

Box Typeset::fitted(double room, bool marks) const {
    QList<Box> lines;
    Box whole;
    for (qsizetype first = 0, end = 0; first < pieces.size(); first = end) {
        end = endOfLine(pieces, first, room);
        Box& line = lines.emplaceBack();
        for (qsizetype i = first; i < end; ++i) {
            Box part = pieces[i].box;
            if (!marks)
                part.marks = {};
            line.place(part, line.width + (i == first ? 0 : pieces[i].gapBefore));
        }
        whole.width = std::max(whole.width, line.width);
    }
    double raise = 0;
    for (qsizetype i = lines.size() - 1; i >= 0; --i) {
        whole.place(lines[i], displayed && whole.width <= room ? (whole.width - lines[i].width) / 2 : 0, raise);
        if (i > 0)
            raise += std::max(lines[i].ascent + lineGap + lines[i - 1].descent, 1.3);
    }
    return whole.width > room && whole.width * smallestScale <= room ? whole.scaled(room / whole.width) : whole;
}

} // namespace parlor::app::maths
