#include "app/documents/sheets/xlsx_styles.h"

#include "app/documents/office/office_file.h"

namespace parlor::app {
namespace {

/// The formats that a file names by number alone. Those that follow the reader's locale have ISO 8601's dates, and no
/// currency sign.
QString builtInCode(int id) {
    static const QHash<int, QString> codes{{1, "0"},
                                           {2, "0.00"},
                                           {3, "#,##0"},
                                           {4, "#,##0.00"},
                                           {5, "#,##0;(#,##0)"},
                                           {6, "#,##0;(#,##0)"},
                                           {7, "#,##0.00;(#,##0.00)"},
                                           {8, "#,##0.00;(#,##0.00)"},
                                           {9, "0%"},
                                           {10, "0.00%"},
                                           {11, "0.00E+00"},
                                           {12, "# ?/?"},
                                           {13, "# ?\?/?\?"},
                                           {14, "yyyy-mm-dd"},
                                           {15, "d-mmm-yy"},
                                           {16, "d-mmm"},
                                           {17, "mmm-yy"},
                                           {18, "h:mm AM/PM"},
                                           {19, "h:mm:ss AM/PM"},
                                           {20, "h:mm"},
                                           {21, "h:mm:ss"},
                                           {22, "yyyy-mm-dd h:mm"},
                                           {32, "h:mm"},
                                           {33, "h:mm:ss"},
                                           {37, "#,##0;(#,##0)"},
                                           {38, "#,##0;(#,##0)"},
                                           {39, "#,##0.00;(#,##0.00)"},
                                           {40, "#,##0.00;(#,##0.00)"},
                                           {41, "#,##0;(#,##0);-"},
                                           {42, "#,##0;(#,##0);-"},
                                           {43, "#,##0.00;(#,##0.00);-"},
                                           {44, "#,##0.00;(#,##0.00);-"},
                                           {45, "mm:ss"},
                                           {46, "[h]:mm:ss"},
                                           {47, "mm:ss.0"},
                                           {48, "##0.0E+0"}};
    const bool isEastAsianDate = (id >= 27 && id <= 36) || (id >= 50 && id <= 58);
    return codes.value(id, isEastAsianDate ? codes[14] : QString());
}

} // namespace

XlsxFont XlsxFont::of(const XmlNode& font) {
    const QString height = font.value(u"vertAlign");
    return {{.height = height == u"superscript" ? Look::Height::Raised
                       : height == u"subscript" ? Look::Height::Lowered
                                                : Look::Height::Normal,
             .struck = font.isOn(u"strike")},
            symbolFontNamed(font.value(u"name") + font.value(u"rFont"))};
}

QString XlsxFont::shown(const QString& text) const {
    return look == Look() ? shownIn(symbols, text) : marked(shownIn(symbols, text), look);
}

XlsxStyles::XlsxStyles(XmlPart&& xml) {
    constexpr int most = std::numeric_limits<int>::max();
    xml.children([&](const QString& list) {
        xml.children([&](const QString&) {
            if (list == u"numFmts")
                codes_[xml.number(u"numFmtId", 0, most)] = xml.attribute(u"formatCode");
            else if (list == u"fonts" && fonts_.size() < mostNodes)
                fonts_ << XlsxFont::of(xml.tree());
            else if (list == u"cellXfs")
                styles_ << Style{xml.number(u"numFmtId", 0, most), xml.number(u"fontId", 0, most)};
        });
    });
}

const NumberFormat& XlsxStyles::format(int style) {
    const int id = styles_.value(style).format;
    return formats_.withCode(codes_.contains(id) ? codes_[id] : builtInCode(id));
}

} // namespace parlor::app
