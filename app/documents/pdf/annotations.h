#pragma once

#include "app/documents/pdf/content.h"

namespace parlor::app {
class Omissions;
}

namespace parlor::app::pdf {

/// Adds what lies over a page that has been drawn: a form's answers, comments, marks and links (ISO 32000, 12.5
/// and 12.7).
void addAnnotations(Shared& shared, const Object& page, Canvas& canvas, Omissions& omissions, int pageNumber);

/// The descriptions that a tagged file has of its figures and formulas, by the ids of their pages.
std::map<int, QStringList> descriptions(const Object& catalogue);

/// Paints the filled boxes with which a viewer's tools black out or white out text.
void addCovers(const Object& page, Canvas& canvas);

} // namespace parlor::app::pdf
