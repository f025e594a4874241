#pragma once

#include <QHash>
#include <QString>

namespace parlor::app {

struct XmlNode;

/// What each control of an office:forms element shows, by its id.
QHash<QString, QString> controlTexts(const XmlNode& forms);

/// What a fieldmark shows, which is how LibreOffice keeps Word's check boxes and lists.
QString fieldmarkText(const XmlNode& fieldmark);

} // namespace parlor::app
