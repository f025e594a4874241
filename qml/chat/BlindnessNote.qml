import QtQuick
import QtQuick.Layouts
import Parlor

// Says before Send that the model cannot see the message's pictures, and offers one that can.
RowLayout {
    id: note

    required property UnsentFiles unsentFiles
    required property ModelController models
    required property LocalModels local

    signal libraryRequested

    visible: unsentFiles.blindness !== ""
    spacing: 10

    Icon {
        name: "warning"
        size: 18
        color: Theme.caution
    }

    Caption {
        objectName: "blindness"
        Layout.fillWidth: true
        text: note.unsentFiles.blindness
        color: Theme.text
    }

    PushButton {
        readonly property var other: note.local.modelThatSees

        objectName: "openModelThatSees"
        Layout.maximumWidth: note.width / 2
        label: other.name ? qsTr("Open %1").arg(other.name) : qsTr("Get a model that sees")
        onClicked: other.name ? note.models.open(other.path) : note.libraryRequested()
    }
}
