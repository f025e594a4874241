#include "app/content/block.h"

namespace parlor::app {

std::optional<bool> Block::runsRightToLeft() const {
    if (shape.kind != Shape::Text && shape.kind != Shape::Heading && shape.kind != Shape::Rule)
        return false;
    for (const Run& run : runs) {
        if (run.style & (Run::Code | Run::Maths))
            continue;
        for (const QChar character : run.text)
            if (character.isLetter())
                return character.direction() == QChar::DirR || character.direction() == QChar::DirAL;
    }
    return std::nullopt;
}

} // namespace parlor::app
