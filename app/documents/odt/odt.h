#pragma once

#include "app/documents/odt/styles.h"

#include <functional>

namespace parlor::app {

class OfficeFile;
class Omissions;

/// In the same form as readDocx().
QString readOdt(const OfficeFile& file, Omissions& omissions);

/// Spreadsheets and presentations hold the same paragraphs, lists, tables and shapes as a text does.
struct OdfContent {
    XmlPart& xml;
    const OdtStyles& styles;
    /// Reads the element at which `xml` stands. `outer` is the format of what it is in.
    std::function<QString(const OdtFormat& outer)> block;
};

/// Visits master-styles and then body, each once its styles are known.
void readOdfContent(const OfficeFile& file, Omissions& omissions, const std::function<void(const OdfContent&)>& visit);

} // namespace parlor::app
