import QtQuick
import QtQuick.Controls.Basic
import Parlor

AbstractButton {
    id: row

    // One of ToolChoice.options.
    required property var option

    objectName: "toolOption"
    implicitHeight: name.height + description.height + 18
    hoverEnabled: true
    focusPolicy: Qt.TabFocus
    Accessible.role: Accessible.CheckBox
    Accessible.name: option.name
    Accessible.description: option.description
    Accessible.checked: option.chosen

    background: Rectangle {
        radius: Theme.radius
        visible: row.hovered || row.visualFocus
        color: Theme.hover
        border.width: row.visualFocus ? 1 : 0
        border.color: Theme.accent
    }

    Tick {
        id: tick

        anchors.left: parent.left
        anchors.leftMargin: 8
        anchors.verticalCenter: name.verticalCenter
        ticked: row.option.chosen
    }

    PlainLabel {
        id: name

        anchors.left: tick.right
        anchors.right: cost.left
        anchors.top: parent.top
        anchors.margins: 8
        text: row.option.name
        font.weight: Font.Medium
        elide: Text.ElideRight
    }

    Caption {
        id: cost

        objectName: "toolCost"
        anchors.right: parent.right
        anchors.rightMargin: 12
        anchors.baseline: name.baseline
        text: row.option.cost
    }

    Caption {
        id: description

        anchors.left: name.left
        anchors.right: cost.right
        anchors.top: name.bottom
        anchors.topMargin: 2
        text: row.option.description
        color: row.option.failed ? Theme.danger : Theme.muted
        maximumLineCount: 3
        elide: Text.ElideRight
    }
}
