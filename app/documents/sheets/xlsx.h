#pragma once

#include <QString>

namespace parlor::app {

class OfficeFile;
class Omissions;

/// Each sheet's name, its rows as they are shown, their comments, and the text of its charts and shapes.
QString readXlsx(const OfficeFile& file, const QString& mainPart, Omissions& omissions);

} // namespace parlor::app
