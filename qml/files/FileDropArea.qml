import QtQuick
import Parlor

DropArea {
    id: area

    signal fileDropped(url location)

    onEntered: drag => drag.accepted = drag.hasUrls
    onDropped: drop => {
        // As a copy, so that a file manager never takes the drop for a move.
        drop.accept(Qt.CopyAction);
        for (const location of drop.urls)
            fileDropped(location);
    }

    Card {
        anchors.fill: parent
        anchors.margins: 12
        visible: area.containsDrag
        color: Theme.accentSoft
        border.color: Theme.accent
        border.width: 2

        Column {
            anchors.centerIn: parent
            spacing: 12

            Icon {
                anchors.horizontalCenter: parent.horizontalCenter
                name: "model"
                size: 40
                color: Theme.accent
            }

            PlainLabel {
                text: qsTr("Drop files to attach, a model to open, or a chat to import")
                font.pixelSize: Theme.headingSize
                font.weight: Font.DemiBold
            }
        }
    }
}
