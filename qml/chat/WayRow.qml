import QtQuick
import QtQuick.Controls.Basic
import QtQuick.Layouts
import Parlor

// One way to send a message that is larger than the context.
AbstractButton {
    id: way

    required property var facts
    required property string iconName

    objectName: "way"
    enabled: facts?.possible ?? false
    padding: 6
    horizontalPadding: 10
    hoverEnabled: true
    focusPolicy: Qt.TabFocus
    Accessible.name: facts?.title ?? ""
    Accessible.description: facts?.detail + " " + facts?.time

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
                text: way.facts?.title ?? ""
                color: way.enabled ? Theme.text : Theme.muted
                font.weight: Font.DemiBold
            }

            Caption {
                Layout.fillWidth: true
                text: way.facts?.detail ?? ""
            }
        }

        Caption {
            objectName: "wayTime"
            text: way.facts?.time ?? ""
            color: Theme.text
            horizontalAlignment: Text.AlignRight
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
