#pragma once

#include "app/content/maths/box.h"

class QPainter;

namespace parlor::app::maths {

/// A colour that a formula names was meant for white paper. This is how it is shown among text in `ink`.
QColor inTheme(const QColor& named, const QColor& ink);

/// Draws on whole pixels of the painter's device, with `em` of them to the em and the baseline starting at `origin`.
/// For the GUI thread.
void paint(QPainter& painter, const Box& box, QPoint origin, double em, const QColor& ink);

} // namespace parlor::app::maths
