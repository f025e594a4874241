#pragma once

#include "app/documents/odt/odt.h"
#include "app/documents/sheets/number_format.h"

namespace parlor::app {

/// A cell of an ODS, which may stand for many by being repeated.
struct OdsCell {
    QString type;
    std::optional<double> value;
    QString formula;
    QString paragraphs; ///< What its writer showed, in its own locale.

    /// From the attributes of the element at which `xml` stands.
    explicit OdsCell(const XmlPart& xml);
};

/// Shows cells by their styles. A number is shown from its value, so that the writer's locale makes no difference.
class OdsCellStyles {
public:
    explicit OdsCellStyles(const OdtStyles& styles) : styles_(styles) {}

    OdtFormat format(const QString& style) { return named(style).format; }
    QString shown(const OdsCell& cell, const QString& style);

private:
    struct Style {
        OdtFormat format;
        bool hasDataStyle = false;
        std::optional<QString> code;
    };

    const Style& named(const QString& style);

    const OdtStyles& styles_;
    QHash<QString, Style> known_;
    NumberFormats formats_;
};

} // namespace parlor::app
