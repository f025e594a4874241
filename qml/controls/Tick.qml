import QtQuick
import Parlor

// The box of a row that can be chosen.
Rectangle {
    id: tick

    required property bool ticked

    width: Theme.scaled(16)
    height: width
    radius: 4
    color: ticked ? Theme.accent : "transparent"
    border.color: ticked ? Theme.accent : Theme.faint

    Icon {
        anchors.centerIn: parent
        name: tick.ticked ? "check" : ""
        size: 12
        color: Theme.accentText
    }
}
