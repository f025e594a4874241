import QtQuick
import QtQuick.Controls.Basic
import QtQuick.Layouts
import Parlor

AbstractButton {
    id: chip

    required property string name
    required property string summary
    required property bool removable
    required property real maximumWidth
    // The Attachment, if it is a picture.
    property var picture
    property string caution
    property string leftOut

    signal removed

    width: Math.min(Math.ceil(implicitWidth), maximumWidth)
    padding: 6
    horizontalPadding: 10
    hoverEnabled: true
    focusPolicy: Qt.TabFocus
    Accessible.name: name + " " + summary + " " + leftOut + " " + caution

    Keys.onReturnPressed: clicked()
    Keys.onDeletePressed: {
        if (removable)
            removed();
    }

    contentItem: RowLayout {
        spacing: 8

        PictureView {
            readonly property size whole: chip.picture?.pictureSize ?? Qt.size(1, 1)

            objectName: "thumbnail"
            Layout.preferredWidth: Math.round(Math.min(Math.max(whole.width / Math.max(whole.height, 1), 0.5), 2) * implicitHeight)
            implicitHeight: Theme.scaled(chip.removable ? 48 : 96)
            visible: chip.picture !== undefined
            attachment: chip.picture
        }

        Icon {
            visible: chip.picture === undefined
            name: chip.caution ? "warning" : "document"
            size: 20
            color: chip.caution ? Theme.caution : Theme.accent
        }

        ColumnLayout {
            spacing: 0

            PlainLabel {
                Layout.fillWidth: true
                text: chip.name
                font.weight: Font.Medium
                maximumLineCount: 1
                elide: Text.ElideMiddle
                Accessible.ignored: true
            }

            Caption {
                objectName: "attachmentSummary"
                Layout.fillWidth: true
                text: chip.summary
                wrapMode: Text.NoWrap
                elide: Text.ElideMiddle
                Accessible.ignored: true
            }

            Caption {
                objectName: "attachmentLeftOut"
                Layout.fillWidth: true
                visible: text !== ""
                text: chip.leftOut
                Accessible.ignored: true
            }
        }

        PushButton {
            objectName: "removeAttachment"
            implicitHeight: 24
            visible: chip.removable
            flat: true
            iconName: "close"
            hint: qsTr("Remove %1").arg(chip.name)
            onClicked: chip.removed()
        }
    }

    background: Card {
        radius: 10
        color: chip.hovered ? Theme.bubble : Theme.panel

        FocusRing {
            radius: 13
            visible: chip.visualFocus
        }
    }
}
