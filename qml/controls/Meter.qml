import QtQuick
import Parlor

// A bar that moves only when its value does: an animation would take time from the engine.
Rectangle {
    id: meter

    property real value
    // The start of the value, in a colour of its own.
    property real pinned

    implicitWidth: 160
    implicitHeight: 6
    radius: height / 2
    color: Theme.press
    Accessible.role: Accessible.ProgressBar

    Rectangle {
        anchors.left: parent.left
        width: Math.max(height, Math.round(Math.min(meter.value, 1) * meter.width))
        height: meter.height
        radius: meter.radius
        color: Theme.accent
        visible: meter.value > 0
    }

    Rectangle {
        anchors.left: parent.left
        width: Math.max(height, Math.round(meter.pinned * meter.width))
        height: meter.height
        radius: meter.radius
        color: Theme.caution
        visible: meter.pinned > 0
    }
}
