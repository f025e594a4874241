import QtQuick
import QtQuick.Layouts
import Parlor

// Says before Send that the model cannot see the message's pictures, and offers one that can.
ColumnLayout {
    id: note

    required property UnsentFiles unsentFiles
    required property ModelController models
    required property LocalModels local

    signal libraryRequested

    visible: unsentFiles.blindness !== ""
    spacing: 6

    RowLayout {
        spacing: 10

        Icon {
            name: "warning"
            size: 18
            color: Theme.caution
        }

        Caption {
            objectName: "blindness"
            Layout.fillWidth: true
            text: qsTr("%1 To send this message, remove them or change the model.").arg(note.unsentFiles.blindness)
            color: Theme.text
        }
    }

    Flow {
        Layout.fillWidth: true
        spacing: 8

        PushButton {
            objectName: "removePictures"
            label: qsTr("Remove the pictures")
            onClicked: note.unsentFiles.removePictures()
        }

        PushButton {
            readonly property var other: note.local.modelThatSees

            objectName: "openModelThatSees"
            label: other.name ? qsTr("Open %1").arg(other.name) : qsTr("Get a model that sees")
            onClicked: other.name ? note.models.open(other.path) : note.libraryRequested()
        }
    }
}
