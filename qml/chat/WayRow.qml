import QtQuick
import QtQuick.Controls.Basic
import QtQuick.Layouts
import Parlor

// One way to send a message that is larger than the context.
AbstractButton {
    id: way

    required property var modelData
    required property string iconName

    objectName: "way"
    enabled: modelData.possible
    padding: 6
    horizontalPadding: 10
    hoverEnabled: true
    focusPolicy: Qt.TabFocus
    Accessible.name: modelData.title
    Accessible.description: modelData.detail + " " + modelData.time

    Keys.onReturnPressed: clicked()

    contentItem: RowLayout {
        spacing: 10

        Icon {
            name: way.iconName
            color: way.enabled ? Theme.accent : Theme.faint
        }

        ColumnLayout {
            spacing: 1

            PlainLabel {
                Layout.fillWidth: true
                text: way.modelData.title
                color: way.enabled ? Theme.text : Theme.muted
                font.weight: Font.DemiBold
            }

            Caption {
                Layout.fillWidth: true
                text: way.modelData.detail
            }
        }

        Caption {
            objectName: "wayTime"
            text: way.modelData.time
            color: Theme.text
        }

        Icon {
            opacity: way.enabled ? 1 : 0
            name: "chevron-right"
            size: 14
        }
    }

    background: Rectangle {
        radius: Theme.radius
        color: way.down ? Theme.press : way.hovered && way.enabled ? Theme.hover : "transparent"

        FocusRing {
            anchors.margins: 0
            radius: Theme.radius
            visible: way.visualFocus
        }
    }
}
