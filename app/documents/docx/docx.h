#pragma once

#include <QString>

namespace parlor::app {

class OfficeFile;
class Omissions;

/// The part that has the body. Empty unless the file is a Word document.
QString docxMainPart(const OfficeFile& file);

/// The headers, a line for each paragraph and each row of a table, the footers, and the notes. Tracked changes count as
/// accepted.
QString readDocx(const OfficeFile& file, const QString& mainPart, Omissions& omissions);

} // namespace parlor::app
