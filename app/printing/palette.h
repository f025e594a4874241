#pragma once

#include "app/content/highlighter.h"

#include <QColor>

namespace parlor::app {

/// Those of qml/Theme.qml, but on white paper, by the names that a TextStyle and the style sheet use.
inline QVariantMap printedColours(bool dark) {
    const auto colour = [dark](QRgb onLight, QRgb onDark) { return QColor(dark ? onDark : onLight); };
    QVariantMap colours{{"paper", colour(0xffffff, 0x1a1b1d)}, {"text", colour(0x21201d, 0xe9e8e5)},
                        {"muted", colour(0x69665f, 0xa0a2a3)}, {"link", colour(0x1c7565, 0x55c2aa)},
                        {"chip", colour(0xeeebe6, 0x2d3033)},  {"panel", colour(0xf5f3f0, 0x1f2123)},
                        {"line", colour(0xe6e3dd, 0x313437)},  {"outline", colour(0xd3cfc7, 0x43474b)}};
    colours.insert(tokenColours(dark));
    return colours;
}

} // namespace parlor::app
