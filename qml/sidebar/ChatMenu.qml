pragma ComponentBehavior: Bound

import QtQuick
import Parlor

// What can be done to one chat, or to the selection.
PopupMenu {
    id: actions

    required property ChatList chats
    required property ProjectList projects
    // 0 for the selection.
    property double chat
    // As ChatList.describeTargets gives them.
    property var targets: ({ count: 0, pinned: false, archived: false, project: 0 })

    signal renameRequested
    signal exportRequested

    // An import may move it while the menu is open.
    function row(): int {
        return chat === 0 ? -1 : chats.rowOf(chat);
    }

    component ActionForOne: MenuAction {
        required property bool forOne

        visible: forOne
        enabled: forOne
        height: forOne ? implicitHeight : 0
    }

    readonly property bool forOne: targets.count === 1 && chat !== 0

    onAboutToShow: targets = chats.describeTargets(row())

    ActionForOne {
        objectName: "rename"
        forOne: actions.forOne
        text: qsTr("Rename")
        iconName: "pencil"
        keys: qsTr("F2")
        // After the menu has closed, and has handed the focus back.
        onTriggered: Qt.callLater(actions.renameRequested) // qmllint disable
    }

    MenuAction {
        objectName: "pin"
        text: actions.targets.pinned ? qsTr("Unpin") : qsTr("Pin")
        iconName: "pin"
        onTriggered: actions.chats.setPinned(actions.row(), !actions.targets.pinned)
    }

    ActionForOne {
        objectName: "select"
        forOne: actions.forOne && actions.chats.selectedCount === 0
        text: qsTr("Select")
        iconName: "check"
        keys: qsTr("Ctrl+Click")
        onTriggered: actions.chats.toggleSelected(actions.row())
    }

    ActionForOne {
        objectName: "export"
        forOne: actions.forOne
        text: qsTr("Export…")
        iconName: "upload"
        onTriggered: Qt.callLater(actions.exportRequested) // qmllint disable
    }

    MenuAction {
        objectName: "archive"
        text: actions.targets.archived ? qsTr("Unarchive") : qsTr("Archive")
        iconName: "archive"
        onTriggered: actions.chats.setArchived(actions.row(), !actions.targets.archived)
    }

    MenuAction {
        objectName: "deleteChat"
        text: actions.targets.count > 1 ? qsTr("Delete %L1 chats").arg(actions.targets.count) : qsTr("Delete")
        iconName: "trash"
        keys: qsTr("Del")
        onTriggered: actions.chats.remove(actions.row())
    }

    Instantiator {
        model: actions.projects
        onObjectAdded: (index, object) => actions.addItem(object as Item)
        onObjectRemoved: (index, object) => actions.removeItem(object as Item)

        delegate: MenuAction {
            required property string name
            required property real projectId

            readonly property bool isOwn: projectId === actions.targets.project

            objectName: "moveToProject"
            text: isOwn ? qsTr("Take out of the project") : qsTr("Move to %1").arg(name)
            iconName: "folder"
            onTriggered: actions.chats.moveToProject(actions.row(), isOwn ? 0 : projectId)
        }
    }
}
