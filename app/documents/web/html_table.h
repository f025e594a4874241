#pragma once

#include <QString>

#include <functional>

namespace parlor::app {

struct XmlNode;

/// Whether it holds data, as against placing the parts of a page.
bool isDataTable(const XmlNode& table);

/// A line for each row. `cellText` is asked only for the cells that `isShown`.
QString htmlTableRows(const XmlNode& table, const std::function<bool(const XmlNode&)>& isShown,
                      const std::function<QString(const XmlNode&)>& cellText);

} // namespace parlor::app
