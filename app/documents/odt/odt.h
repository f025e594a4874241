#pragma once

#include <QString>

namespace parlor::app {

class OfficeFile;
class Omissions;

/// In the same form as readDocx().
QString readOdt(const OfficeFile& file, Omissions& omissions);

} // namespace parlor::app
