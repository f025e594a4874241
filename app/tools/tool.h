#pragma once

#include "app/pictures/picture_file.h"

#include <QList>
#include <QString>

#include <functional>
#include <string>

namespace parlor::app {

/// How many times in a row a model may call tools before it must have answered.
inline constexpr int mostToolRounds = 16;

struct Tool {
    /// As the model and `parlor-cli tools` see it: unique among all servers, and [A-Za-z0-9_-]{1,64}. It is `ownName`
    /// unless that clashes or is unfit, so it may change when another server is first listed.
    QString name;
    QString server; ///< Empty for a built-in.
    QString ownName;
    QString description;
    QByteArray schema; ///< JSON, with the keys in the server's order.
    /// A hash of the server's entry and of the tool's whole definition, which a lasting consent is bound to.
    QByteArray fingerprint = {};

    bool operator==(const Tool&) const = default;
};

struct ToolResult {
    /// Text, resources, and structured content where no text repeats it. What cannot be passed on is named in brackets.
    QString text;
    QList<PictureFile> pictures = {};
    bool isError = false;
};

struct ToolProgress {
    double fraction = -1; ///< From 0 to 1, or -1 if the total is unknown.
    QString message = {};
};

/// OpenAI's shape, for ToolOptions::definitions; empty for no tools. The same tools in any order give the same bytes,
/// since they are part of a cached prefix.
std::string definitionsOf(const QList<Tool>& tools);

/// Spells as \uXXXX each character that would hide or reorder what the user is shown.
QString withVisibleControls(const QString& text, bool keepsLines);

/// Keeps the start and the end, with a note between of how much was cut. Only the note is left if `mostTokens` has no
/// room for more. `count` is never given much more than fits, so megabytes take no longer than pages.
QString shortened(const QString& text, int mostTokens, const std::function<int(const QString&)>& count);

} // namespace parlor::app
