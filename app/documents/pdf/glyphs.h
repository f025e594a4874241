#pragma once

#include <QHash>
#include <QString>

/// What a PDF's fonts leave unsaid, because every reader is expected to know it.
namespace parlor::app::pdf {

/// By the Adobe Glyph List's rules, and TeX's names. Null for a name that says nothing.
QString textOfGlyph(const std::string& name);

/// The texts of a Type 1 or CFF font's own 256 codes, or of a TrueType font's glyphs, as FreeType reads them.
QHash<unsigned, QString> textsOfCodes(const std::string& fontProgram);
QHash<unsigned, QString> textsOfGlyphs(const std::string& fontProgram);

/// In thousandths of the size, for one of the standard fonts, which need not list their widths.
int standardWidth(const QString& font, const QString& text);

} // namespace parlor::app::pdf
