#pragma once

#include "app/documents/pdf/canvas.h"
#include "app/documents/pdf/file.h"

namespace parlor::app::pdf {

/// The part of the graphics state that decides what paint hides.
struct Brush {
    QRectF clip; ///< Around all that may be painted.
    bool isClipExact = true;
    std::optional<Colour> colour = Colour{0, 0, 0}; ///< Of fills. Unknown for a pattern or a special ink.
    bool hasPlainColours = true;
    double lineWidth = 1;
    double opacity = 1;
    bool blends = false;
    bool isMasked = false;
    bool isInClearGroup = false;

    /// Returns false for an operator that does not change it.
    bool change(const std::string& word, const Operands& operands, const std::vector<double>& numbers,
                const Object& resources);
    /// Takes an ExtGState.
    void read(const Object& settings);
    void clipTo(const QRectF& box, bool isExact);
    bool isOpaque() const { return opacity >= 1 && !blends && !isMasked && !isInClearGroup; }
};

} // namespace parlor::app::pdf
