import QtQuick
import QtQuick.Controls.Basic
import Parlor

ScrollBar {
    id: bar

    padding: 3
    minimumSize: 0.06
    hoverEnabled: true
    visible: size < 1
    Accessible.name: qsTr("Scroll bar")

    background: null

    contentItem: Rectangle {
        implicitWidth: 6
        radius: 3
        color: bar.pressed || bar.hovered ? Theme.faint : Theme.outline
    }
}
