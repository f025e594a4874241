#pragma once

#include <QHash>
#include <QString>

#include <optional>

namespace parlor::app {

struct XmlNode;

/// An OpenDocument data style as the code that NumberFormat takes. Absent if there is no such style, or if it has
/// something that a code cannot say, such as a week's number.
std::optional<QString> formatCodeOf(const QString& name, const QHash<QString, XmlNode>& dataStyles);

} // namespace parlor::app
