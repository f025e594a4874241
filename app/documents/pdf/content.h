#pragma once

#include "app/documents/pdf/canvas.h"
#include "app/documents/pdf/font.h"

#include <set>

namespace parlor::app::pdf {

/// What a file's pages share.
struct Shared {
    explicit Shared(File& owner);

    File& file;
    std::map<int, std::shared_ptr<Font>> fonts;
    Collections collections;
    std::set<int> hiddenLayers;
};

/// Runs a page's content (ISO 32000, 8 and 9), as far as it bears on the text.
void drawPage(Shared& shared, const Object& page, Canvas& canvas);
/// Likewise an annotation's appearance, fitted to its Rect.
void drawAppearance(Shared& shared, const Object& appearance, const Object& rectangle, Canvas& canvas);

} // namespace parlor::app::pdf
