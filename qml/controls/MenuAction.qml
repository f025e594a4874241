import QtQuick
import QtQuick.Controls.Basic
import QtQuick.Layouts
import Parlor

MenuItem {
    id: action

    property string iconName
    property string keys

    implicitHeight: Theme.controlHeight
    horizontalPadding: 10
    verticalPadding: 0
    hoverEnabled: true
    Accessible.name: text

    contentItem: RowLayout {
        spacing: 10

        Icon {
            visible: name !== ""
            name: action.iconName
            color: action.enabled ? Theme.muted : Theme.faint
        }

        PlainLabel {
            Layout.fillWidth: true
            text: action.text
            color: action.enabled ? Theme.text : Theme.faint
            elide: Text.ElideRight
        }

        Caption {
            text: action.keys
        }
    }

    background: Rectangle {
        radius: 6
        color: Theme.hover
        visible: action.highlighted
    }
}
