import QtQuick
import QtQuick.Layouts
import Parlor

// Above the composer of a temporary chat.
RowLayout {
    id: bar

    required property Chat chat

    signal ended

    visible: chat.temporary
    spacing: 8

    Icon {
        Layout.leftMargin: 4
        name: "temporary"
        color: Theme.caution
    }

    Caption {
        objectName: "temporaryNote"
        Layout.fillWidth: true
        text: qsTr("Temporary chat. Nothing of it is saved, and it is gone when you quit.")
        color: Theme.text
        maximumLineCount: 2
        elide: Text.ElideRight
    }

    PushButton {
        objectName: "endTemporary"
        implicitHeight: Theme.scaled(28)
        label: qsTr("End it now")
        onClicked: {
            bar.chat.endTemporary();
            bar.ended();
        }
    }
}
