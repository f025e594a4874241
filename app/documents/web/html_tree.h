#pragma once

#include "app/documents/office/office_file.h"

namespace parlor::app {

/// Parses a page as leniently as a browser does. The root and each stretch of text are nodes without a name, but
/// inside a math element text is held as XmlPart holds it. Throws a Refusal past a limit, or Cancelled.
XmlNode parseHtml(const QString& html, const std::stop_token& stop);

} // namespace parlor::app
