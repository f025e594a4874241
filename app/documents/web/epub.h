#pragma once

#include <QString>

#include <stop_token>

namespace parlor::app {

class OfficeFile;
class Omissions;

/// The part that lists a book's chapters. Empty unless the file is an EPUB.
QString epubPackage(const OfficeFile& file);

/// The title, the authors, and the chapters in their order for reading.
QString readEpub(const OfficeFile& file, const QString& package, Omissions& omissions, const std::stop_token& stop);

} // namespace parlor::app
