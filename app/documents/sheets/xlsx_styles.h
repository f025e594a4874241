#pragma once

#include "app/documents/sheets/number_format.h"
#include "app/documents/text/markup.h"
#include "app/documents/text/symbol_fonts.h"

#include <QHash>

namespace parlor::app {

class XmlPart;
struct XmlNode;

/// What of a font changes the meaning of a text.
struct XlsxFont {
    Look look;
    SymbolFont symbols = SymbolFont::None;

    /// From a font or an rPr element.
    static XlsxFont of(const XmlNode& font);
    QString shown(const QString& text) const;
};

/// The number format and the font of each of a workbook's cell styles.
class XlsxStyles {
public:
    explicit XlsxStyles(XmlPart&& xml);

    /// Good until the next call.
    const NumberFormat& format(int style);
    XlsxFont font(int style) const { return fonts_.value(styles_.value(style).font); }

private:
    struct Style {
        int format = 0;
        int font = 0;
    };

    QList<Style> styles_;
    QList<XlsxFont> fonts_;
    QHash<int, QString> codes_;
    NumberFormats formats_;
};

} // namespace parlor::app
