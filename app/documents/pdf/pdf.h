#pragma once

#include <QStringList>

#include <stop_token>

namespace parlor::app {

class Omissions;

/// All that the rest of Parlor knows of PDF. The text of each page, which is empty for a scan. Throws a Refusal if no
/// page has any.
QStringList readPdf(const QByteArray& bytes, Omissions& omissions, const std::stop_token& stop);

} // namespace parlor::app
