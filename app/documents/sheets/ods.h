#pragma once

#include <QString>

namespace parlor::app {

class OfficeFile;
class Omissions;

/// In the same form as readXlsx().
QString readOds(const OfficeFile& file, Omissions& omissions);

} // namespace parlor::app
