pragma Singleton

import QtQuick

QtObject {
    property bool dark: false
    // The size of messages. The controls grow half as fast, so that a small window still holds them.
    property real textScale: 1

    function scaled(pixels: real): int {
        return Math.round(pixels * (1 + textScale) / 2);
    }

    readonly property color background: dark ? "#1a1b1d" : "#fbfaf8"
    readonly property color panel: dark ? "#1f2123" : "#f5f3f0"
    readonly property color surface: dark ? "#27292c" : "#ffffff"
    readonly property color bubble: dark ? "#2d3033" : "#eeebe6"
    readonly property color line: dark ? "#313437" : "#e6e3dd"
    readonly property color outline: dark ? "#43474b" : "#d3cfc7"
    readonly property color hover: dark ? "#14ffffff" : "#0f302000"
    readonly property color press: dark ? "#24ffffff" : "#1f302000"
    readonly property color scrim: dark ? "#99000000" : "#59201c14"

    readonly property color text: dark ? "#e9e8e5" : "#21201d"
    readonly property color muted: dark ? "#a0a2a3" : "#69665f"
    readonly property color faint: dark ? "#6f7275" : "#a19d95"

    readonly property color accent: dark ? "#55c2aa" : "#1c7565"
    readonly property color accentText: dark ? "#0b241f" : "#ffffff"
    readonly property color accentSoft: dark ? "#203833" : "#e1f0eb"
    readonly property color selection: dark ? "#2f6156" : "#b9e0d5"
    readonly property color match: dark ? "#38ffd23c" : "#48ffd000"
    readonly property color currentMatch: dark ? "#60ff9a1f" : "#60ff9500"
    readonly property color danger: dark ? "#f29a8d" : "#b23a2a"
    readonly property color dangerSoft: dark ? "#382422" : "#fbebe7"
    readonly property color caution: dark ? "#e5b55e" : "#b57510"
    // Behind a token, from a little doubt to the most.
    readonly property var doubts: dark ? ["#33341f", "#54471c", "#7a4519", "#992f2c"]
                                       : ["#fbf3cf", "#fbde94", "#f9b877", "#f28f82"]

    readonly property int smallSize: scaled(12)
    readonly property int bodySize: scaled(13)
    readonly property int readingSize: Math.round(15 * textScale)
    readonly property int headingSize: scaled(15)
    readonly property int titleSize: scaled(24)

    readonly property int radius: 8
    readonly property int cardRadius: 12
    readonly property int controlHeight: scaled(32)
    readonly property int margin: 24
    readonly property int readingWidth: scaled(720)
}
