#include "app/printing/galley.h"

namespace parlor::app {

void Galley::place(const Galley& part, QPointF corner) {
    for (const Slug& slug : part.slugs)
        slugs.emplaceBack(slug).area.translate(corner);
    for (const Shade& shade : part.shades)
        shades.emplaceBack(shade).area.translate(corner);
    for (const auto& [top, bottom, tableBottom] : part.headers)
        headers.append({top + corner.y(), bottom + corner.y(), tableBottom + corner.y()});
    height = std::max(height, corner.y() + part.height);
}

Galley Galley::keptWithNext() const {
    Galley kept = *this;
    for (Slug& slug : kept.slugs)
        slug.keepsWithNext = true;
    return kept;
}

} // namespace parlor::app
