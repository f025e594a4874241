#pragma once

#include "app/content/block.h"
#include "app/content/maths/box.h"

namespace parlor::app::maths {

/// A formula that has been laid out, as the pieces between which its line may break.
struct Typeset {
    /// How good a place the start of a piece is to break at.
    enum Break : std::uint8_t { InBrackets, AtOperator, AtRelation, AtSpace, Forced };

    struct Piece {
        Box box;
        /// Dropped at the start of a line.
        double gapBefore = 0;
        Break start = InBrackets;
    };

    QList<Piece> pieces;
    bool displayed = false;
    /// In square ems.
    double area = 0;

    /// Broken into lines, and then shrunk a little, to be no wider than `room`. It may still be wider. Its baseline is
    /// that of the last line. Without `marks` it is only measured.
    Box fitted(double room, bool marks) const;
};

} // namespace parlor::app::maths
