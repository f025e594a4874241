#pragma once

#include "app/content/maths/box.h"

#include <QFont>
#include <hb-ot.h>
#include <memory>

namespace parlor::app::maths {

/// Latin Modern Math, as HarfBuzz reads it. Boxes are for a size of 1.
class Font {
public:
    Font();

    /// Empty if the font is not installed.
    static QString path();
    /// Draws what this one lacks, at `pixels` to the em.
    static QFont fallback(double pixels);

    double constant(hb_ot_math_constant_t name) const;
    /// `script` is 1 or 2 for the sturdier shapes of scripts and of their scripts.
    Box text(const QString& text, int script) const;
    /// At least that high or wide, if the font can make it so. A wide one is cut to its ink at the sides.
    Box tall(const QString& character, double height) const;
    Box wide(const QString& character, double width) const;

private:
    hb_codepoint_t glyphOf(char32_t character, int script) const;
    Box boxOf(hb_codepoint_t glyph) const;
    Box inkOf(hb_codepoint_t glyph) const;
    Box stretched(const QString& character, double length, hb_direction_t direction) const;
    Box assembled(const QList<hb_ot_math_glyph_part_t>& parts, double length, hb_direction_t direction) const;

    std::unique_ptr<hb_font_t, void (*)(hb_font_t*)> font_;
    double unit_;
};

} // namespace parlor::app::maths
