pragma ComponentBehavior: Bound

import QtQuick
import Parlor

PopupMenu {
    id: menu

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
        onTriggered: Qt.callLater(menu.renameRequested) // qmllint disable
    }

    MenuAction {
        objectName: "pin"
        text: menu.pinned ? qsTr("Unpin") : qsTr("Pin")
        iconName: "pin"
        onTriggered: menu.chats.setPinned(menu.row, !menu.pinned)
    }

    MenuAction {
        text: qsTr("Export as Markdown…")
        iconName: "download"
        onTriggered: Qt.callLater(menu.exportRequested, ChatList.Markdown) // qmllint disable
    }

    MenuAction {
        objectName: "exportJson"
        text: qsTr("Export as JSON…")
        iconName: "download"
        onTriggered: Qt.callLater(menu.exportRequested, ChatList.Json) // qmllint disable
    }

    MenuAction {
        text: qsTr("Delete")
        iconName: "trash"
        keys: qsTr("Del")
        onTriggered: menu.chats.remove(menu.row)
    }

    Repeater {
        model: menu.projects

        delegate: MenuAction {
            required property string name
            required property real projectId

            readonly property bool isOwn: projectId === menu.projects.current.projectId && menu.chats.query === ""

            objectName: "moveToProject"
            text: isOwn ? qsTr("Take out of %1").arg(name) : qsTr("Move to %1").arg(name)
            iconName: "folder"
            onTriggered: menu.chats.moveToProject(menu.row, isOwn ? 0 : projectId)
        }
    }
}
