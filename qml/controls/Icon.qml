import QtQuick
import Parlor

Image {
    property string name
    property int size: 16
    property color color: Theme.muted

    // Arrows that point along the text, and the sidebar's place, turn with it.
    mirror: LayoutMirroring.enabled && (name === "chevron-left" || name === "chevron-right" || name === "sidebar")
    source: name ? "image://icon/" + name + "/" + String(color).slice(1) : ""
    sourceSize.width: Theme.scaled(size)
    sourceSize.height: Theme.scaled(size)
}
