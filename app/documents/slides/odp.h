#pragma once

#include <QStringList>

namespace parlor::app {

class OfficeFile;
class Omissions;

/// In the same form as readPptx().
QStringList readOdp(const OfficeFile& file, Omissions& omissions);

} // namespace parlor::app
