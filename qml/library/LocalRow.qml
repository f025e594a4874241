import QtQuick
import QtQuick.Controls.Basic
import QtQuick.Layouts
import Parlor

ItemDelegate {
    id: row

    required property int index
    required property string name
    required property string facts
    required property string location
    required property string status
    required property string problem
    required property bool fits
    required property bool current
    required property bool removable
    required property string openedAs
    required property real activeBytes

    required property Speeds speeds
    property bool managed: false

    readonly property int endPadding: managed ? Theme.controlHeight + 20 : 16

    signal deleteRequested

    function askToDelete(): void {
        if (deleteButton.visible)
            deleteButton.ask();
    }

    objectName: "localModel"
    leftPadding: mirrored ? endPadding : 12
    rightPadding: mirrored ? 12 : endPadding
    verticalPadding: 9
    hoverEnabled: true
    focusPolicy: Qt.NoFocus
    Accessible.name: name
    Accessible.description: facts + ". " + status + ". " + problem

    contentItem: RowLayout {
        spacing: 12

        Icon {
            name: row.problem ? "warning" : row.current ? "check" : "model"
            size: 18
            color: row.problem ? Theme.faint : Theme.accent
        }

        ColumnLayout {
            spacing: 3

            PlainLabel {
                Layout.fillWidth: true
                text: row.name
                color: row.problem ? Theme.muted : Theme.text
                font.weight: Font.DemiBold
                elide: Text.ElideMiddle
            }

            Caption {
                Layout.fillWidth: true
                text: row.facts
                wrapMode: Text.NoWrap
                elide: Text.ElideRight
            }

            Caption {
                Layout.fillWidth: true
                visible: text !== ""
                text: row.problem
            }
        }

        ColumnLayout {
            Layout.fillWidth: false
            spacing: 3

            Caption {
                Layout.alignment: Qt.AlignRight
                text: row.current ? qsTr("In use") : row.status
                color: row.current ? Theme.accent : row.fits ? Theme.muted : Theme.caution
                font.weight: row.current ? Font.DemiBold : Font.Normal
            }

            ExpectedSpeed {
                Layout.alignment: Qt.AlignRight
                speeds: row.speeds
                path: row.openedAs
                activeBytes: row.fits || row.current ? row.activeBytes : 0
            }
        }
    }

    background: Rectangle {
        radius: Theme.radius
        visible: row.highlighted || row.hovered
        color: row.highlighted ? Theme.accentSoft : Theme.hover
    }

    DeleteButton {
        id: deleteButton

        anchors.right: parent.right
        anchors.rightMargin: 12
        anchors.verticalCenter: parent.verticalCenter
        visible: row.managed && row.removable
        subject: row.name
        onConfirmed: row.deleteRequested()
    }

    Hint {
        delay: 1200
        text: row.location
        visible: row.managed && row.hovered && !deleteButton.hovered && !deleteButton.checked
    }
}
