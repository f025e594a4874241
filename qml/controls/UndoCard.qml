import QtQuick
import QtQuick.Layouts
import Parlor

// Says what was just done, and offers to take it back.
Card {
    id: card

    required property string deed
    property alias undoName: undo.objectName

    signal undone
    signal dismissed

    implicitHeight: Math.max(Theme.controlHeight + 8, text.implicitHeight + 12)
    visible: deed !== ""
    radius: 10
    Accessible.role: Accessible.AlertMessage
    Accessible.name: deed

    RowLayout {
        anchors.fill: parent
        anchors.leftMargin: 10
        anchors.rightMargin: 4
        spacing: 0

        Caption {
            id: text

            objectName: "deed"
            Layout.fillWidth: true
            text: card.deed
            maximumLineCount: 2
            elide: Text.ElideRight
        }

        PushButton {
            id: undo

            horizontalPadding: 6
            flat: true
            label: qsTr("Undo")
            onClicked: card.undone()
        }

        PushButton {
            implicitHeight: Theme.scaled(24)
            flat: true
            iconName: "close"
            hint: qsTr("Dismiss")
            onClicked: card.dismissed()
        }
    }
}
