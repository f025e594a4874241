import QtQuick
import QtQuick.Layouts
import Parlor

// Asks whether an unpacked Parlor should be in the applications menu.
RowLayout {
    id: offer

    required property Settings settings

    visible: MenuEntry.state === MenuEntry.Missing && settings.offersMenuEntry
    spacing: 8

    Caption {
        objectName: "menuOffer"
        Layout.leftMargin: 4
        Layout.fillWidth: true
        text: MenuEntry.problem || qsTr("Add Parlor to your applications menu, and open .gguf files with it?")
        color: MenuEntry.problem ? Theme.danger : Theme.text
        maximumLineCount: 3
        elide: Text.ElideRight
    }

    PushButton {
        objectName: "addToMenu"
        implicitHeight: Theme.scaled(28)
        label: qsTr("Add")
        onClicked: MenuEntry.setAdded(true)
    }

    PushButton {
        objectName: "declineMenu"
        implicitHeight: Theme.scaled(28)
        flat: true
        label: qsTr("No thanks")
        onClicked: offer.settings.offersMenuEntry = false
    }
}
