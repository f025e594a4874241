pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Parlor

// A project's files and folders, with what could not be read.
Column {
    id: section

    required property OpenProject project

    spacing: 6

    // What the dialog gave later would go to whichever project is then in view.
    onVisibleChanged: chooser.withdraw()

    RowLayout {
        width: section.width
        spacing: 10

        PlainLabel {
            text: qsTr("Sources")
            font.weight: Font.Medium
        }

        Caption {
            objectName: "sourcesStatus"
            Layout.fillWidth: true
            text: section.project.status
        }

        PushButton {
            id: add

            objectName: "addSource"
            implicitHeight: Theme.scaled(28)
            iconName: "plus"
            label: qsTr("Add files or a folder…")
            onClicked: chooser.choose("~", "")
        }
    }

    Meter {
        width: section.width
        visible: section.project.progress >= 0
        value: section.project.progress
        Accessible.name: qsTr("Indexed so far")
    }

    RepeatedLayout {
        width: section.width
        model: section.project.sources

        delegate: RowLayout {
            id: source

            required property int index
            required property var modelData

            spacing: 10

            Icon {
                name: source.modelData.isFolder ? "folder" : "document"
                color: Theme.accent
            }

            PlainLabel {
                objectName: "source"
                Layout.fillWidth: true
                text: source.modelData.path
                elide: Text.ElideLeft
            }

            PushButton {
                objectName: "removeSource"
                implicitHeight: Theme.scaled(28)
                flat: true
                iconName: "close"
                hint: qsTr("Remove %1 from the project").arg(source.modelData.name)
                onClicked: section.project.removeSource(source.index)
            }
        }
    }

    Caption {
        width: section.width
        text: section.project.failure || qsTr("Each question gets the passages that match it. The files stay where they are, and changes to them are picked up.")
        color: section.project.failure ? Theme.danger : Theme.muted
    }

    ScrollingList {
        id: problems

        width: section.width
        implicitHeight: Math.min(contentHeight, Theme.scaled(130))
        visible: count > 0
        model: section.project.problems
        spacing: 4
        activeFocusOnTab: true
        Accessible.role: Accessible.List
        Accessible.name: qsTr("What could not be read")

        delegate: Caption {
            required property var modelData

            objectName: "sourceProblem"
            width: problems.width - 12
            text: modelData.name + ": " + modelData.reason
            color: modelData.isPartial ? Theme.muted : Theme.caution
        }
    }

    FileChooser {
        id: chooser

        title: qsTr("Add sources")
        action: qsTr("Add")
        advice: qsTr("Hold Ctrl or Shift to choose several.")
        several: true
        takesFolders: true
        button: add
        onPicked: path => section.project.addSource(path)
    }
}
