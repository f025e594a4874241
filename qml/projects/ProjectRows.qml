pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Parlor

// The sidebar's projects. The chats below it are those of the chosen one.
ColumnLayout {
    id: rows

    required property ProjectList projects
    required property real maximumListHeight

    readonly property real chosen: projects.current.projectId

    signal opened
    signal added

    function open(project: real): void {
        projects.open(project);
        opened();
    }

    spacing: 0

    RowLayout {
        Caption {
            Layout.fillWidth: true
            leftPadding: 10
            rightPadding: 10
            text: qsTr("Projects")
            font.weight: Font.Medium
        }

        PushButton {
            objectName: "newProject"
            implicitHeight: Theme.scaled(28)
            flat: true
            iconName: "plus"
            hint: qsTr("New project: chats that share instructions and files")
            onClicked: {
                if (rows.projects.add())
                    rows.added();
            }
        }
    }

    ScrollingList {
        id: list

        Layout.fillWidth: true
        implicitHeight: Math.min(count * Theme.controlHeight, rows.maximumListHeight)
        model: rows.projects
        cacheBuffer: 4000
        keyNavigationEnabled: false
        Accessible.role: Accessible.List
        Accessible.name: qsTr("Projects")

        delegate: PickerRow {
            required property int index
            required property string name
            required property real projectId

            objectName: "projectRow"
            width: list.width
            label: name
            iconName: "folder"
            iconColor: highlighted ? Theme.accent : Theme.muted
            highlighted: projectId === rows.chosen
            focusPolicy: Qt.TabFocus
            onClicked: rows.open(projectId)
            Keys.onReturnPressed: clicked()
            onActiveFocusChanged: if (activeFocus) list.positionViewAtIndex(index, ListView.Contain)
        }
    }

    PickerRow {
        objectName: "noProject"
        Layout.fillWidth: true
        visible: list.count > 0
        label: qsTr("Other chats")
        iconName: "chat"
        iconColor: highlighted ? Theme.accent : Theme.muted
        highlighted: rows.chosen === 0
        focusPolicy: Qt.TabFocus
        onClicked: rows.open(0)
        Keys.onReturnPressed: clicked()
    }
}
