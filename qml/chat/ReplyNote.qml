import QtQuick
import QtQuick.Layouts
import Parlor

// What the user should know of a reply, and can do about it.
RowLayout {
    id: note

    required property string text
    required property string action

    signal triggered

    spacing: 8

    Icon {
        name: "info"
        color: Theme.caution
    }

    PlainLabel {
        objectName: "note"
        Layout.fillWidth: true
        text: note.text
        color: Theme.muted
        wrapMode: Text.Wrap
    }

    PushButton {
        objectName: "continue"
        implicitHeight: Theme.scaled(28)
        visible: note.action !== ""
        label: note.action
        onClicked: note.triggered()
    }
}
