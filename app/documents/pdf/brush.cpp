#include "app/documents/pdf/brush.h"

#include "app/documents/pdf/visibility.h"

namespace parlor::app::pdf {
namespace {

/// Whether its numbers are grey, RGB or CMYK.
bool isPlain(const std::string& name, const Object& resources) {
    const Object space = resources["ColorSpace"][name];
    const std::vector<Object> items = space.items();
    const std::string family = !items.empty() ? items[0].name() : space ? space.name() : name;
    return family == "ICCBased" || family.starts_with("Cal") || (family.starts_with("Device") && family != "DeviceN");
}

} // namespace

bool Brush::change(const std::string& word, const Operands& operands, const std::vector<double>& numbers,
                   const Object& resources) {
    if (word == "g" || word == "rg" || word == "k" || word == "sc" || word == "scn") {
        hasPlainColours |= word[0] != 's';
        colour = hasPlainColours ? colourOf(numbers) : std::nullopt;
    } else if (word == "cs" && !operands.empty()) {
        hasPlainColours = isPlain(operands[0].bytes, resources);
        colour.reset();
    } else if (word == "w" && !numbers.empty()) {
        lineWidth = numbers[0];
    } else {
        return false;
    }
    return true;
}

void Brush::read(const Object& settings) {
    opacity = settings["ca"].number(opacity);
    lineWidth = settings["LW"].number(lineWidth);
    if (const Object mode = settings["BM"])
        blends = mode.name() != "Normal" && mode.name() != "Compatible";
    if (const Object mask = settings["SMask"])
        isMasked = mask.name() != "None";
}

void Brush::clipTo(const QRectF& box, bool isExact) {
    clip &= box;
    isClipExact &= isExact;
}

} // namespace parlor::app::pdf
