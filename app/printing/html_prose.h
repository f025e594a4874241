#pragma once

#include "app/printing/html_formulas.h"
#include "app/printing/manuscript.h"

namespace parlor::app {

/// Nests the lines into paragraphs, lists and quotes again.
QString htmlOf(const Prose& prose, HtmlFormulas& formulas);

} // namespace parlor::app
