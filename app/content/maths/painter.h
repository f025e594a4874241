#pragma once

#include "app/content/maths/box.h"

class QPainter;

namespace parlor::app::maths {

/// Draws on whole pixels of the painter's device, with `em` of them to the em and the baseline starting at `origin`.
/// For the GUI thread.
void paint(QPainter& painter, const Box& box, QPoint origin, double em, const QColor& ink);

} // namespace parlor::app::maths
