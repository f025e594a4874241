pragma ComponentBehavior: Bound

import QtQuick
import Parlor

PopupMenu {
    id: actions

    required property ChatList chats
    required property ProjectList projects
    property int row
    property bool pinned

    signal renameRequested
    signal exportRequested(int format)

    MenuAction {
        objectName: "rename"
        text: qsTr("Rename")
        iconName: "pencil"
        keys: qsTr("F2")
        // After the menu has closed, and has handed the focus back.
        onTriggered: Qt.callLater(actions.renameRequested) // qmllint disable
    }

    MenuAction {
        objectName: "pin"
        text: actions.pinned ? qsTr("Unpin") : qsTr("Pin")
        iconName: "pin"
        onTriggered: actions.chats.setPinned(actions.row, !actions.pinned)
    }

    MenuAction {
        text: qsTr("Export as Markdown…")
        iconName: "download"
        onTriggered: Qt.callLater(actions.exportRequested, ChatList.Markdown) // qmllint disable
    }

    MenuAction {
        objectName: "exportJson"
        text: qsTr("Export as JSON…")
        iconName: "download"
        onTriggered: Qt.callLater(actions.exportRequested, ChatList.Json) // qmllint disable
    }

    MenuAction {
        text: qsTr("Delete")
        iconName: "trash"
        keys: qsTr("Del")
        onTriggered: actions.chats.remove(actions.row)
    }

    Instantiator {
        model: actions.projects
        onObjectAdded: (index, object) => actions.addItem(object as Item)
        onObjectRemoved: (index, object) => actions.removeItem(object as Item)

        delegate: MenuAction {
            required property string name
            required property real projectId

            readonly property bool isOwn: projectId === actions.projects.current.projectId && actions.chats.query === ""

            objectName: "moveToProject"
            text: isOwn ? qsTr("Take out of the project") : qsTr("Move to %1").arg(name)
            iconName: "folder"
            onTriggered: actions.chats.moveToProject(actions.row, isOwn ? 0 : projectId)
        }
    }
}
