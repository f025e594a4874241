#pragma once

#include <QString>

namespace parlor::app {

struct XmlNode;

/// A chart's titles, and a table of the values that it keeps for drawing. Empty if it keeps none.
QString chartText(const XmlNode& chartSpace);

/// SmartArt's texts, as the outline that its author typed.
QString smartArtText(const XmlNode& dataModel);

} // namespace parlor::app
