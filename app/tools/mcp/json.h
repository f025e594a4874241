#pragma once

#include <QString>

#include <nlohmann/json.hpp>

/// JSON that keeps the order of its keys, which Qt's does not. A value of the wrong type counts as missing.
namespace parlor::app::mcp {

using Json = nlohmann::ordered_json;

/// Throws an Error about `subject` that quotes none of the text, since that may hold a secret.
Json parseJson(const QString& subject, const QByteArray& text);
/// On one line, without an `indent`.
QByteArray bytesOf(const Json& value, int indent = -1);
QByteArray hashOf(const Json& value);

/// Null if there is none.
const Json& memberOf(const Json& object, const char* key);
/// An empty array if there is none.
const Json& arrayIn(const Json& object, const char* key);
QString textIn(const Json& object, const char* key);
double numberIn(const Json& object, const char* key, double otherwise = 0);
bool isTrueIn(const Json& object, const char* key);

} // namespace parlor::app::mcp
