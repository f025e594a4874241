#include "app/content/maths/box.h"

namespace parlor::app::maths {

void Box::place(const Box& part, double x, double raise) {
    for (Mark mark : part.marks) {
        mark.area.translate(x, -raise);
        marks << mark;
    }
    width = std::max(width, x + part.width);
    ascent = std::max(ascent, part.ascent + raise);
    descent = std::max(descent, part.descent - raise);
}

void Box::addRule(const QRectF& area) {
    marks.append({.kind = Mark::Rule, .area = area});
    width = std::max(width, area.right());
    ascent = std::max(ascent, -area.top());
    descent = std::max(descent, area.bottom());
}

Box Box::scaled(double factor) const {
    Box box = *this;
    for (double* length : {&box.width, &box.ascent, &box.descent, &box.slant, &box.accentAt})
        *length *= factor;
    for (Mark& mark : box.marks) {
        mark.area = {mark.area.topLeft() * factor, mark.area.size() * factor};
        mark.size *= factor;
        mark.joint *= factor;
    }
    return box;
}

Box Box::centredOn(double axis) const {
    Box box{.slant = slant};
    box.append(*this, axis - (ascent - descent) / 2);
    return box;
}

} // namespace parlor::app::maths
