import QtQuick
import QtQuick.Layouts
import Parlor

Card {
    id: card

    required property ModelController models

    implicitHeight: 60

    RowLayout {
        anchors.fill: parent
        anchors.leftMargin: 16
        anchors.rightMargin: 14
        spacing: 16

        ColumnLayout {
            spacing: 8

            PlainLabel {
                Layout.fillWidth: true
                text: card.models.restoring ? qsTr("Going back to %1…").arg(card.models.name)
                                            : qsTr("Loading %1…").arg(card.models.loadingName)
                elide: Text.ElideMiddle
            }

            Meter {
                Layout.fillWidth: true
                value: card.models.progress
                Accessible.name: qsTr("Loaded so far")
            }
        }

        PushButton {
            label: qsTr("Cancel")
            enabled: !card.models.restoring
            onClicked: card.models.cancel()
        }
    }
}
