#pragma once

#include <QString>

namespace parlor::app {

class OfficeFile;
class Omissions;

/// The headers, a line for each paragraph and each row of a table, the footers, and the notes. Tracked changes count as
/// accepted.
QString readDocx(const OfficeFile& file, const QString& mainPart, Omissions& omissions);

} // namespace parlor::app
