import QtQuick
import QtQuick.Controls.Basic
import QtQuick.Layouts
import Parlor

ItemDelegate {
    id: row

    property string label
    property string aside
    property string iconName
    property color iconColor: Theme.muted
    property bool outlined: visualFocus

    implicitHeight: Theme.controlHeight
    horizontalPadding: 10
    verticalPadding: 0
    hoverEnabled: true
    focusPolicy: Qt.NoFocus
    Accessible.name: label

    contentItem: RowLayout {
        spacing: 10

        Icon {
            name: row.iconName
            color: row.iconColor
        }

        PlainLabel {
            Layout.fillWidth: true
            text: row.label
            elide: Text.ElideMiddle
        }

        Caption {
            text: row.aside
        }
    }

    background: Rectangle {
        radius: 6
        visible: row.highlighted || row.hovered || row.outlined
        border.width: row.outlined ? 1 : 0
        border.color: Theme.accent
        color: row.highlighted ? Theme.accentSoft : Theme.hover
    }
}
