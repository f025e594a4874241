#pragma once

#include <QStringList>

namespace parlor::app {

class OfficeFile;
class Omissions;

/// A page for each slide, with its notes and comments.
QStringList readPptx(const OfficeFile& file, const QString& mainPart, Omissions& omissions);

} // namespace parlor::app
