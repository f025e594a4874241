#include "app/documents/pdf/glyphs.h"

#include "app/documents/text/encodings.h"

#include <QFile>
#include <QRegularExpression>

#include <ft2build.h>
#include FT_FREETYPE_H

#include <array>
#include <memory>

namespace parlor::app::pdf {
namespace {

/// For the codes of Windows-1252 from the space on.
using Widths = std::array<short, 224>;
// clang-format off
constexpr Widths helvetica{
    278, 278, 355, 556, 556, 889, 667, 191, 333, 333, 389, 584, 278, 333, 278, 278, 556, 556, 556, 556, 556, 556, 556,
    556, 556, 556, 278, 278, 584, 584, 584, 556, 1015, 667, 667, 722, 722, 667, 611, 778, 722, 278, 500, 667, 556, 833,
    722, 778, 667, 778, 722, 667, 611, 722, 667, 944, 667, 667, 611, 278, 278, 278, 469, 556, 333, 556, 556, 500, 556,
    556, 278, 556, 556, 222, 222, 500, 222, 833, 556, 556, 556, 556, 333, 500, 278, 556, 500, 722, 500, 500, 500, 334,
    260, 334, 584, 350, 556, 350, 222, 556, 333, 1000, 556, 556, 333, 1000, 667, 333, 1000, 350, 611, 350, 350, 222,
    222, 333, 333, 350, 556, 1000, 333, 1000, 500, 333, 944, 350, 500, 667, 278, 333, 556, 556, 556, 556, 260, 556, 333,
    737, 370, 556, 584, 333, 737, 333, 400, 584, 333, 333, 333, 556, 537, 278, 333, 333, 365, 556, 834, 834, 834, 611,
    667, 667, 667, 667, 667, 667, 1000, 722, 667, 667, 667, 667, 278, 278, 278, 278, 722, 722, 778, 778, 778, 778, 778,
    584, 778, 722, 722, 722, 722, 667, 667, 611, 556, 556, 556, 556, 556, 556, 889, 500, 556, 556, 556, 556, 278, 278,
    278, 278, 556, 556, 556, 556, 556, 556, 556, 584, 611, 556, 556, 556, 556, 500, 556, 500};
constexpr Widths helveticaBold{
    278, 333, 474, 556, 556, 889, 722, 238, 333, 333, 389, 584, 278, 333, 278, 278, 556, 556, 556, 556, 556, 556, 556,
    556, 556, 556, 333, 333, 584, 584, 584, 611, 975, 722, 722, 722, 722, 667, 611, 778, 722, 278, 556, 722, 611, 833,
    722, 778, 667, 778, 722, 667, 611, 722, 667, 944, 667, 667, 611, 333, 278, 333, 584, 556, 333, 556, 611, 556, 611,
    556, 333, 611, 611, 278, 278, 556, 278, 889, 611, 611, 611, 611, 389, 556, 333, 611, 556, 778, 556, 556, 500, 389,
    280, 389, 584, 350, 556, 350, 278, 556, 500, 1000, 556, 556, 333, 1000, 667, 333, 1000, 350, 611, 350, 350, 278,
    278, 500, 500, 350, 556, 1000, 333, 1000, 556, 333, 944, 350, 500, 667, 278, 333, 556, 556, 556, 556, 280, 556, 333,
    737, 370, 556, 584, 333, 737, 333, 400, 584, 333, 333, 333, 611, 556, 278, 333, 333, 365, 556, 834, 834, 834, 611,
    722, 722, 722, 722, 722, 722, 1000, 722, 667, 667, 667, 667, 278, 278, 278, 278, 722, 722, 778, 778, 778, 778, 778,
    584, 778, 722, 722, 722, 722, 667, 667, 611, 556, 556, 556, 556, 556, 556, 889, 556, 556, 556, 556, 556, 278, 278,
    278, 278, 611, 611, 611, 611, 611, 611, 611, 584, 611, 611, 611, 611, 611, 556, 611, 556};
constexpr Widths times{
    250, 333, 408, 500, 500, 833, 778, 180, 333, 333, 500, 564, 250, 333, 250, 278, 500, 500, 500, 500, 500, 500, 500,
    500, 500, 500, 278, 278, 564, 564, 564, 444, 921, 722, 667, 667, 722, 611, 556, 722, 722, 333, 389, 722, 611, 889,
    722, 722, 556, 722, 667, 556, 611, 722, 722, 944, 722, 722, 611, 333, 278, 333, 469, 500, 333, 444, 500, 444, 500,
    444, 333, 500, 500, 278, 278, 500, 278, 778, 500, 500, 500, 500, 333, 389, 278, 500, 500, 722, 500, 500, 444, 480,
    200, 480, 541, 350, 500, 350, 333, 500, 444, 1000, 500, 500, 333, 1000, 556, 333, 889, 350, 611, 350, 350, 333, 333,
    444, 444, 350, 500, 1000, 333, 980, 389, 333, 722, 350, 444, 722, 250, 333, 500, 500, 500, 500, 200, 500, 333, 760,
    276, 500, 564, 333, 760, 333, 400, 564, 300, 300, 333, 500, 453, 250, 333, 300, 310, 500, 750, 750, 750, 444, 722,
    722, 722, 722, 722, 722, 889, 667, 611, 611, 611, 611, 333, 333, 333, 333, 722, 722, 722, 722, 722, 722, 722, 564,
    722, 722, 722, 722, 722, 722, 556, 500, 444, 444, 444, 444, 444, 444, 667, 444, 444, 444, 444, 444, 278, 278, 278,
    278, 500, 500, 500, 500, 500, 500, 500, 564, 500, 500, 500, 500, 500, 500, 500, 500};
constexpr Widths timesBold{
    250, 333, 555, 500, 500, 1000, 833, 278, 333, 333, 500, 570, 250, 333, 250, 278, 500, 500, 500, 500, 500, 500, 500,
    500, 500, 500, 333, 333, 570, 570, 570, 500, 930, 722, 667, 722, 722, 667, 611, 778, 778, 389, 500, 778, 667, 944,
    722, 778, 611, 778, 722, 556, 667, 722, 722, 1000, 722, 722, 667, 333, 278, 333, 581, 500, 333, 500, 556, 444, 556,
    444, 333, 500, 556, 278, 333, 556, 278, 833, 556, 500, 556, 556, 444, 389, 333, 556, 500, 722, 500, 500, 444, 394,
    220, 394, 520, 350, 500, 350, 333, 500, 500, 1000, 500, 500, 333, 1000, 556, 333, 1000, 350, 667, 350, 350, 333,
    333, 500, 500, 350, 500, 1000, 333, 1000, 389, 333, 722, 350, 444, 722, 250, 333, 500, 500, 500, 500, 220, 500, 333,
    747, 300, 500, 570, 333, 747, 333, 400, 570, 300, 300, 333, 556, 540, 250, 333, 300, 330, 500, 750, 750, 750, 500,
    722, 722, 722, 722, 722, 722, 1000, 722, 667, 667, 667, 667, 389, 389, 389, 389, 722, 722, 778, 778, 778, 778, 778,
    570, 778, 722, 722, 722, 722, 722, 611, 556, 500, 500, 500, 500, 500, 500, 722, 444, 444, 444, 444, 444, 278, 278,
    278, 278, 500, 556, 500, 500, 500, 500, 500, 570, 500, 556, 556, 556, 556, 500, 556, 500};
constexpr Widths timesItalic{
    250, 333, 420, 500, 500, 833, 778, 214, 333, 333, 500, 675, 250, 333, 250, 278, 500, 500, 500, 500, 500, 500, 500,
    500, 500, 500, 333, 333, 675, 675, 675, 500, 920, 611, 611, 667, 722, 611, 611, 722, 722, 333, 444, 667, 556, 833,
    667, 722, 611, 722, 611, 500, 556, 722, 611, 833, 611, 556, 556, 389, 278, 389, 422, 500, 333, 500, 500, 444, 500,
    444, 278, 500, 500, 278, 278, 444, 278, 722, 500, 500, 500, 500, 389, 389, 278, 500, 444, 667, 444, 444, 389, 400,
    275, 400, 541, 350, 500, 350, 333, 500, 556, 889, 500, 500, 333, 1000, 500, 333, 944, 350, 556, 350, 350, 333, 333,
    556, 556, 350, 500, 889, 333, 980, 389, 333, 667, 350, 389, 556, 250, 389, 500, 500, 500, 500, 275, 500, 333, 760,
    276, 500, 675, 333, 760, 333, 400, 675, 300, 300, 333, 500, 523, 250, 333, 300, 310, 500, 750, 750, 750, 500, 611,
    611, 611, 611, 611, 611, 889, 667, 611, 611, 611, 611, 333, 333, 333, 333, 722, 667, 722, 722, 722, 722, 722, 675,
    722, 722, 722, 722, 722, 556, 611, 500, 500, 500, 500, 500, 500, 500, 667, 444, 444, 444, 444, 444, 278, 278, 278,
    278, 500, 500, 500, 500, 500, 500, 500, 675, 500, 500, 500, 500, 500, 444, 500, 444};
constexpr Widths timesBoldItalic{
    250, 389, 555, 500, 500, 833, 778, 278, 333, 333, 500, 570, 250, 333, 250, 278, 500, 500, 500, 500, 500, 500, 500,
    500, 500, 500, 333, 333, 570, 570, 570, 500, 832, 667, 667, 667, 722, 667, 667, 722, 778, 389, 500, 667, 611, 889,
    722, 722, 611, 722, 667, 556, 611, 722, 667, 889, 667, 611, 611, 333, 278, 333, 570, 500, 333, 500, 500, 444, 500,
    444, 333, 500, 556, 278, 278, 500, 278, 778, 556, 500, 500, 500, 389, 389, 278, 556, 444, 667, 500, 444, 389, 348,
    220, 348, 570, 350, 500, 350, 333, 500, 500, 1000, 500, 500, 333, 1000, 556, 333, 944, 350, 611, 350, 350, 333, 333,
    500, 500, 350, 500, 1000, 333, 1000, 389, 333, 722, 350, 389, 611, 250, 389, 500, 500, 500, 500, 220, 500, 333, 747,
    266, 500, 606, 333, 747, 333, 400, 570, 300, 300, 333, 576, 500, 250, 333, 300, 300, 500, 750, 750, 750, 500, 667,
    667, 667, 667, 667, 667, 944, 667, 667, 667, 667, 667, 389, 389, 389, 389, 722, 722, 722, 722, 722, 722, 722, 570,
    722, 722, 722, 722, 722, 611, 611, 500, 500, 500, 500, 500, 500, 500, 722, 444, 444, 444, 444, 444, 278, 278, 278,
    278, 500, 556, 500, 500, 500, 500, 500, 570, 500, 556, 556, 556, 556, 444, 500, 444};
// clang-format on

QString fromHex(const QStringList& codes) {
    QString text;
    for (const QString& digits : codes) {
        const char32_t code = digits.toUInt(nullptr, 16);
        text += QString::fromUcs4(&code, 1);
    }
    return text;
}

QHash<QString, QString> readGlyphList() {
    QHash<QString, QString> texts;
    QFile list(":/documents/glyphlist.txt");
    if (list.open(QIODevice::ReadOnly | QIODevice::Text))
        for (const QString& line : QString::fromLatin1(list.readAll()).split(u'\n', Qt::SkipEmptyParts))
            if (!line.startsWith(u'#'))
                texts[line.section(u';', 0, 0)] = fromHex(line.section(u';', 1).split(u' '));
    const QString tex =
        "′prime ℓlscript ϵepsilon1 ϖpi1 ϱrho1 ‖bardbl ⟨angbracketleft ⟩angbracketright ↦mapsto ∓minusplus "
        "\u0338negationslash ≪lessmuch ≫greatermuch ≃similarequal ⌊floorleft ⌋floorright ⌈ceilingleft "
        "⌉ceilingright ∮contintegral ∐coproduct \u20D7vector ∋owner ⊙circledot ⊖circleminus ⋆star "
        "⊢turnstileleft ⊣turnstileright ⊤latticetop ℜRfractur ℑIfractur □square ■squaresolid ✓check "
        "ℏplanckover2pi1 ˆhat ⩽lessorequalslant ⩾greaterorequalslant ⎪vextendsingle ‖vextenddouble ΔDelta ΩOmega "
        "\u20DDcirclecopyrt";
    for (const QString& entry : tex.split(u' '))
        texts[entry.mid(1)] = entry[0];
    return texts;
}

QString textOfPart(const QString& name) {
    static const QHash<QString, QString> list = readGlyphList();
    static const QRegularExpression coded("^(?:uni((?:[0-9A-F]{4})+)|u([0-9A-F]{4,6}))$");
    static const QRegularExpression size("(display|text|[Bb]igg?|wide|wider|widest)$");
    if (const auto found = list.find(name); found != list.end())
        return *found;
    const QRegularExpressionMatch match = coded.match(name);
    if (!match.hasMatch())
        return list.value(QString(name).remove(size));
    QStringList codes = match.captured(2).split(u' ', Qt::SkipEmptyParts);
    for (qsizetype i = 0; i < match.capturedLength(1); i += 4)
        codes << match.captured(1).mid(i, 4);
    return fromHex(codes);
}

/// Calls `read` if FreeType can open the font.
template <typename Read>
void withFace(const std::string& program, Read read) {
    FT_Library library = nullptr;
    if (FT_Init_FreeType(&library) != 0)
        return;
    const std::unique_ptr<FT_LibraryRec_, FT_Error (*)(FT_Library)> owner(library, FT_Done_FreeType);
    FT_Face face = nullptr;
    if (FT_New_Memory_Face(library, reinterpret_cast<const FT_Byte*>(program.data()),
                           static_cast<FT_Long>(program.size()), 0, &face) == 0)
        read(face);
}

QString namedText(FT_Face face, FT_UInt glyph) {
    std::array<char, 128> name{};
    return glyph != 0 && FT_Get_Glyph_Name(face, glyph, name.data(), name.size()) == 0 ? textOfGlyph(name.data())
                                                                                       : QString();
}

} // namespace

QString textOfGlyph(const std::string& name) {
    static const QRegularExpression variant("(small|oldstyle)$");
    QString text;
    for (QString& part : QString::fromStdString(name).section(u'.', 0, 0).split(u'_')) {
        // The list gives small capitals and old-style figures codes for private use.
        const QString own = textOfPart(part);
        text += own.size() == 1 && own[0].unicode() >> 8 == 0xF7 ? textOfPart(part.remove(variant)) : own;
    }
    return text.isEmpty() ? QString() : text;
}

QHash<unsigned, QString> textsOfCodes(const std::string& fontProgram) {
    QHash<unsigned, QString> texts;
    withFace(fontProgram, [&](FT_Face face) {
        if (FT_Select_Charmap(face, FT_ENCODING_ADOBE_CUSTOM) == 0)
            for (unsigned code = 0; code < 256; ++code)
                texts[code] = namedText(face, FT_Get_Char_Index(face, code));
    });
    return texts;
}

QHash<unsigned, QString> textsOfGlyphs(const std::string& fontProgram) {
    QHash<unsigned, QString> texts;
    withFace(fontProgram, [&](FT_Face face) {
        FT_UInt glyph = 0;
        if (FT_Select_Charmap(face, FT_ENCODING_UNICODE) == 0)
            for (char32_t code = FT_Get_First_Char(face, &glyph); glyph != 0 && code <= QChar::LastValidCodePoint;
                 code = FT_Get_Next_Char(face, code, &glyph))
                if (!texts.contains(glyph))
                    texts[glyph] = QString::fromUcs4(&code, 1);
    });
    return texts;
}

int standardWidth(const QString& font, const QString& text) {
    static const QString characters = [] {
        QByteArray codes;
        for (int code = ' '; code < 256; ++code)
            codes += static_cast<char>(code);
        return decodeAs("windows-1252", codes);
    }();
    const bool isBold = font.contains(u"Bold");
    const bool isItalic = font.contains(u"Italic");
    if (font.contains(u"Courier") || font.contains(u"Symbol"))
        return 600;
    const Widths& widths = !font.contains(u"Times") ? (isBold ? helveticaBold : helvetica)
                           : isItalic               ? (isBold ? timesBoldItalic : timesItalic)
                                                    : (isBold ? timesBold : times);
    int width = 0;
    for (const QChar each : text) {
        // An accent adds nothing to its letter, and anything else is about as wide as a digit.
        qsizetype place = characters.indexOf(each);
        if (place < 0)
            place = characters.indexOf(QString(each).normalized(QString::NormalizationForm_D).front());
        width += widths[place >= 0 ? place : '0' - ' '];
    }
    return width;
}

} // namespace parlor::app::pdf
