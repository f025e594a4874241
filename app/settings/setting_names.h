#pragma once

#include <QString>

/// The names that both the settings and their upgrade know.
namespace parlor::app {

constexpr auto lastModelKey = "model/last";
constexpr auto presetsNote = "presets";

/// What a model's keys and notes start with. The empty path stands for whichever model is opened next.
inline QString modelGroup(const QString& path) {
    return "models/" + (path.isEmpty() ? "none" : path.toUtf8().toPercentEncoding());
}

inline QString contextKey(const QString& model) {
    return modelGroup(model) + "/context";
}

inline QString valuesNote(const QString& model) {
    return modelGroup(model) + "/values";
}

/// The text in a chat's composer. Chat 0 is the one that has not begun.
inline QString unsentNote(qint64 chat) {
    return "draft/" + QString::number(chat);
}

} // namespace parlor::app
