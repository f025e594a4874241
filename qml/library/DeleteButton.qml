import QtQuick
import Parlor

// Asks first, since getting a model back is a long download.
PushButton {
    id: button

    required property string subject

    signal confirmed

    function ask(): void {
        menu.open();
    }

    objectName: "deleteModel"
    flat: true
    iconName: "trash"
    hint: qsTr("Delete this download")
    checked: menu.visible
    Accessible.description: subject
    onClicked: ask()

    PopupMenu {
        id: menu

        x: button.mirrored ? 0 : button.width - width
        y: button.height + 4

        MenuAction {
            objectName: "confirmDelete"
            text: qsTr("Delete from the disk")
            iconName: "trash"
            onTriggered: button.confirmed()
        }

        MenuAction {
            text: qsTr("Keep it")
            iconName: "close"
        }
    }
}
