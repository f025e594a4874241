pragma Singleton

import QtQuick

QtObject {
    property bool dark: false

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

    readonly property int smallSize: 12
    readonly property int bodySize: 13
    readonly property int readingSize: 15
    readonly property int titleSize: 24

    readonly property int radius: 8
    readonly property int cardRadius: 12
    readonly property int controlHeight: 32
    readonly property int margin: 24
    readonly property int readingWidth: 720
}
