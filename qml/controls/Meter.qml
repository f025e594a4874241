import QtQuick
import Parlor

// A bar that moves only when its value does: an animation would take time from the engine.
Rectangle {
    id: meter

    property real value
    property color fillColor: Theme.accent

    implicitWidth: 160
    implicitHeight: 6
    radius: height / 2
    color: Theme.press
    Accessible.role: Accessible.ProgressBar

    Rectangle {
        width: Math.max(height, Math.round(Math.min(meter.value, 1) * meter.width))
        height: meter.height
        radius: meter.radius
        color: meter.fillColor
        visible: meter.value > 0
    }
}
