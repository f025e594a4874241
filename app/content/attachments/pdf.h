#pragma once

#include <QStringList>

#include <stop_token>

namespace parlor::app {

/// The text of each page, which is empty for a scan. Throws a Refusal if no page has any.
QStringList readPdf(const QString& path, const std::stop_token& stop);

} // namespace parlor::app
