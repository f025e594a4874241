#pragma once

#include <QString>

#include <functional>

namespace parlor::app {

class OfficeFile;
class Omissions;
class XmlPart;

/// What a frame or a shape of an ODT holds.
struct OdtShape {
    QString mark;  ///< Stands in the line: a formula, or such as "[Picture: a ferry]".
    QString lines; ///< Its paragraphs, or a chart.
};

bool isOdtShape(const QString& name);

/// `readBlock` reads the child of that name, at which `xml` then stands.
OdtShape readShape(XmlPart& xml, const OfficeFile& file, Omissions& omissions,
                   const std::function<QString(const QString& name)>& readBlock);

} // namespace parlor::app
