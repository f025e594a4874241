#pragma once

#include <QString>

#include <functional>

namespace parlor::app {

class OfficeFile;
class Omissions;
class Relationships;
class XmlPart;

/// What a drawing, a pict or an object of a Word document holds.
struct DocxGraphic {
    QString mark;  ///< Stands in the line for what has no text, such as "[Picture: a ferry]".
    QString lines; ///< Its text boxes, charts and diagrams.
};

/// `readBox` reads the paragraphs of a text box, at which `xml` then stands.
DocxGraphic readGraphic(XmlPart& xml, const OfficeFile& file, const Relationships& related, Omissions& omissions,
                        const std::function<QString()>& readBox);

} // namespace parlor::app
