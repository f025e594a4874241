#pragma once

#include <QString>

namespace parlor::app {

class OfficeFile;

/// The part that has the body. Empty unless the file is a Word document.
QString docxMainPart(const OfficeFile& file);

/// A line for each paragraph and each row of a table, and then the notes. Tracked changes count as accepted.
QString readDocx(const OfficeFile& file, const QString& mainPart);

} // namespace parlor::app
