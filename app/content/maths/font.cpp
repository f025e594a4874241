#include "app/content/maths/font.h"

#include "app/storage/shared_data.h"

#include <QFile>
#include <QFontMetricsF>

namespace parlor::app::maths {
namespace {

constexpr int mostParts = 1000;

hb_font_t* openFont() {
    hb_blob_t* blob = hb_blob_create_from_file(QFile::encodeName(Font::path()).constData());
    hb_face_t* face = hb_face_create(blob, 0);
    hb_font_t* font = hb_font_create(face);
    hb_face_destroy(face);
    hb_blob_destroy(blob);
    return font;
}

Box inFallback(const QString& text) {
    constexpr double pixels = 100;
    const QFontMetricsF metrics(Font::fallback(pixels));
    const QRectF ink = metrics.tightBoundingRect(text);
    return {.width = metrics.horizontalAdvance(text) / pixels,
            .ascent = -ink.top() / pixels,
            .descent = ink.bottom() / pixels,
            .marks = {{.kind = Mark::Text, .text = text}}};
}

} // namespace

Font::Font() : font_(openFont(), hb_font_destroy), unit_(1.0 / hb_face_get_upem(hb_font_get_face(font_.get()))) {}

QString Font::path() {
    const QString inTex = "/fonts/opentype/public/lm-math/latinmodern-math.otf";
    return findSharedData(
        {"texmf" + inTex, "texmf-dist" + inTex, "texlive/texmf-dist" + inTex, "fonts/OTF/latinmodern-math.otf"});
}

QFont Font::fallback(double pixels) {
    QFont font(QStringList{"DejaVu Serif", "serif"});
    // DejaVu's letters are larger than Latin Modern's at the same size.
    font.setPixelSize(std::max(qRound(pixels * 0.83), 1));
    font.setHintingPreference(QFont::PreferVerticalHinting);
    return font;
}

double Font::constant(hb_ot_math_constant_t name) const {
    return hb_ot_math_get_constant(font_.get(), name) * unit_;
}

hb_codepoint_t Font::glyphOf(char32_t character, int script) const {
    hb_codepoint_t glyph = 0;
    if (!hb_font_get_nominal_glyph(font_.get(), character, &glyph) || script == 0)
        return glyph;
    const std::unique_ptr<hb_buffer_t, void (*)(hb_buffer_t*)> buffer(hb_buffer_create(), hb_buffer_destroy);
    const hb_codepoint_t code = character;
    hb_buffer_add_codepoints(buffer.get(), &code, 1, 0, 1);
    hb_buffer_set_direction(buffer.get(), HB_DIRECTION_LTR);
    hb_buffer_set_script(buffer.get(), HB_SCRIPT_MATH);
    const hb_feature_t feature{HB_TAG('s', 's', 't', 'y'), unsigned(script), HB_FEATURE_GLOBAL_START,
                               HB_FEATURE_GLOBAL_END};
    hb_shape(font_.get(), buffer.get(), &feature, 1);
    unsigned count = 0;
    const hb_glyph_info_t* shaped = hb_buffer_get_glyph_infos(buffer.get(), &count);
    return count == 1 ? shaped->codepoint : glyph;
}

Box Font::boxOf(hb_codepoint_t glyph) const {
    hb_glyph_extents_t ink{};
    hb_font_get_glyph_extents(font_.get(), glyph, &ink);
    return {.width = hb_font_get_glyph_h_advance(font_.get(), glyph) * unit_,
            .ascent = ink.y_bearing * unit_,
            .descent = -(ink.y_bearing + ink.height) * unit_,
            .slant = hb_ot_math_get_glyph_italics_correction(font_.get(), glyph) * unit_,
            .isCharacter = true,
            .accentAt = hb_ot_math_get_glyph_top_accent_attachment(font_.get(), glyph) * unit_,
            .marks = {{.glyph = glyph}}};
}

Box Font::inkOf(hb_codepoint_t glyph) const {
    hb_glyph_extents_t ink{};
    hb_font_get_glyph_extents(font_.get(), glyph, &ink);
    Box box = boxOf(glyph);
    box.marks[0].area.moveLeft(-ink.x_bearing * unit_);
    box.width = ink.width * unit_;
    return box;
}

Box Font::text(const QString& text, int script) const {
    QList<Box> glyphs;
    for (const char32_t character : text.toUcs4()) {
        const hb_codepoint_t glyph = glyphOf(character, script);
        if (glyph == 0) {
            // A letter of an alphabet that the font has only in part, such as a small script one, is set plain.
            const QString plain = text.normalized(QString::NormalizationForm_KC);
            const bool isStyled = character >= 0x1D400 && character <= 0x1D7FF && plain != text;
            return isStyled ? this->text(plain, script) : inFallback(text);
        }
        glyphs << boxOf(glyph);
    }
    if (glyphs.size() == 1)
        return glyphs.first();
    Box box;
    for (const Box& glyph : std::as_const(glyphs))
        box.append(glyph);
    return box;
}

Box Font::tall(const QString& character, double height) const {
    return stretched(character, height, HB_DIRECTION_BTT);
}

Box Font::wide(const QString& character, double width) const {
    return stretched(character, width, HB_DIRECTION_LTR);
}

Box Font::stretched(const QString& character, double length, hb_direction_t direction) const {
    const hb_codepoint_t base = glyphOf(character.toUcs4().value(0), 0);
    if (base == 0)
        return inFallback(character);
    const auto single = [&](hb_codepoint_t glyph) {
        return direction == HB_DIRECTION_LTR ? inkOf(glyph) : boxOf(glyph);
    };

    unsigned count = 32;
    QList<hb_ot_math_glyph_variant_t> variants(count);
    hb_ot_math_get_glyph_variants(font_.get(), base, direction, 0, &count, variants.data());
    variants.resize(count);
    for (const hb_ot_math_glyph_variant_t& variant : std::as_const(variants)) {
        if (variant.advance * unit_ >= length)
            return single(variant.glyph);
    }

    count = 32;
    QList<hb_ot_math_glyph_part_t> parts(count);
    hb_ot_math_get_glyph_assembly(font_.get(), base, direction, 0, &count, parts.data(), nullptr);
    parts.resize(count);
    if (parts.size() > 1)
        return assembled(parts, length, direction);
    return single(variants.isEmpty() ? base : variants.last().glyph);
}

/// Repeats the extenders until the parts are long enough, and then overlaps them all alike.
Box Font::assembled(const QList<hb_ot_math_glyph_part_t>& parts, double length, hb_direction_t direction) const {
    // More than the font asks for, since each part is rounded to a pixel.
    const double leastOverlap = std::max(hb_ot_math_get_min_connector_overlap(font_.get(), direction) * unit_, 0.07);
    QList<hb_ot_math_glyph_part_t> chain;
    double total = 0;
    for (int repeats = 1; repeats < mostParts && total - leastOverlap * double(chain.size() - 1) < length; ++repeats) {
        chain.clear();
        total = 0;
        for (const hb_ot_math_glyph_part_t& part : parts) {
            const int copies = part.flags & HB_OT_MATH_GLYPH_PART_FLAG_EXTENDER ? repeats : 1;
            chain.insert(chain.size(), copies, part);
            total += copies * part.full_advance * unit_;
        }
    }
    double overlap = (total - length) / double(chain.size() - 1);
    for (qsizetype i = 1; i < chain.size(); ++i)
        overlap =
            std::min(overlap, std::min(chain[i - 1].end_connector_length, chain[i].start_connector_length) * unit_);
    overlap = std::max(overlap, leastOverlap);

    Box box{.ascent = -length, .descent = -length};
    double along = 0;
    for (const hb_ot_math_glyph_part_t& part : std::as_const(chain)) {
        if (direction == HB_DIRECTION_LTR) {
            box.place(inkOf(part.glyph), along);
        } else {
            const Box piece = boxOf(part.glyph);
            box.place(piece, 0, along + piece.descent);
        }
        along += part.full_advance * unit_ - overlap;
    }
    return box;
}

} // namespace parlor::app::maths
