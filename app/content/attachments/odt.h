#pragma once

#include <QString>

namespace parlor::app {

class OfficeFile;

/// In the same form as readDocx().
QString readOdt(const OfficeFile& file);

} // namespace parlor::app
