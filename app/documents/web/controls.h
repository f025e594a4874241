#pragma once

#include <QString>

#include <optional>

namespace parlor::app {

struct XmlNode;

/// All the text in an element of a page, whatever its look.
QString plainTextIn(const XmlNode& element);

/// What an input or a select shows. Absent for any other element.
std::optional<QString> htmlControlText(const XmlNode& element);

} // namespace parlor::app
