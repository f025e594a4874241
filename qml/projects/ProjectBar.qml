import QtQuick
import QtQuick.Layouts
import Parlor

// Above the composer: the chat's project, and how far its sources have been indexed.
RowLayout {
    id: bar

    required property OpenProject project

    signal editRequested

    visible: project.projectId !== 0
    spacing: 10

    PushButton {
        objectName: "editProject"
        Layout.maximumWidth: Theme.scaled(220)
        implicitHeight: Theme.scaled(28)
        iconName: "folder"
        label: bar.project.name
        hint: qsTr("This project's instructions, model and sources")
        onClicked: bar.editRequested()
    }

    Caption {
        objectName: "projectStatus"
        Layout.fillWidth: true
        text: bar.project.failure || bar.project.status
        color: bar.project.failure ? Theme.danger : Theme.muted
        maximumLineCount: 2
        elide: Text.ElideRight
    }

    Meter {
        implicitWidth: Theme.scaled(80)
        visible: bar.project.progress >= 0
        value: bar.project.progress
        Accessible.name: qsTr("Indexed so far")
    }
}
