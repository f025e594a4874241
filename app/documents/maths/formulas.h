#pragma once

#include <QString>

namespace parlor::app {

struct XmlNode;

/// Word's oMath element as LaTeX, without dollar signs.
QString latexFromOmml(const XmlNode& formula);
/// Likewise for presentation MathML's math element.
QString latexFromMathMl(const XmlNode& formula);

} // namespace parlor::app
