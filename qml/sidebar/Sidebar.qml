pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Controls.Basic
import QtQuick.Layouts
import Parlor

Rectangle {
    id: sidebar

    required property ChatList chats
    required property ProjectList projects

    // The user is done with the sidebar.
    signal finished
    signal importRequested
    signal projectAdded

    function focusSearch(): void {
        search.forceActiveFocus();
        search.selectAll();
    }

    function open(row: int): void {
        chats.open(row);
        finished();
    }

    function rowAt(row: int): ChatRow {
        return list.itemAtIndex(row) as ChatRow;
    }

    function showMenu(row: int, beside: Item): void {
        const corner = beside.mapToItem(sidebar, LayoutMirroring.enabled ? beside.width - menu.width : 0, beside.height);
        menu.row = row;
        menu.pinned = rowAt(row).pinned;
        menu.popup(sidebar, corner.x, corner.y);
    }

    color: Theme.panel

    ColumnLayout {
        anchors.fill: parent
        anchors.margins: 10
        spacing: 0

        LineField {
            id: search

            objectName: "search"
            Layout.fillWidth: true
            leftPadding: LayoutMirroring.enabled ? 9 : lens.width + 16
            rightPadding: LayoutMirroring.enabled ? lens.width + 16 : 9
            placeholderText: qsTr("Search chats")
            Accessible.name: placeholderText
            onTextChanged: pause.restart()
            onAccepted: {
                sidebar.chats.query = text;
                sidebar.open(0);
            }
            Keys.onDownPressed: {
                list.currentIndex = 0;
                list.forceActiveFocus();
            }
            Keys.onShortcutOverride: event => event.accepted = event.key === Qt.Key_Escape
            Keys.onEscapePressed: {
                clear();
                sidebar.chats.query = "";
                sidebar.finished();
            }

            Icon {
                id: lens

                anchors.left: parent.left
                anchors.leftMargin: 9
                anchors.verticalCenter: parent.verticalCenter
                name: "search"
            }

            Timer {
                id: pause

                interval: 120
                onTriggered: sidebar.chats.query = search.text
            }
        }

        ProjectRows {
            Layout.topMargin: 8
            visible: sidebar.chats.query === ""
            projects: sidebar.projects
            maximumListHeight: sidebar.height / 4
            onOpened: sidebar.finished()
            onAdded: sidebar.projectAdded()
        }

        Item {
            Layout.fillWidth: true
            Layout.fillHeight: true

            ListView {
                id: list

                anchors.fill: parent
                model: sidebar.chats
                clip: true
                boundsBehavior: Flickable.StopAtBounds
                highlightMoveDuration: 0
                activeFocusOnTab: true
                Accessible.role: Accessible.List
                Accessible.name: qsTr("Chats")

                Keys.onPressed: event => {
                    const row = sidebar.rowAt(list.currentIndex);
                    event.accepted = true;
                    if (event.matches(StandardKey.Undo))
                        sidebar.chats.undoRemove();
                    else if (!row || row.renaming)
                        event.accepted = false;
                    else if (event.key === Qt.Key_Return || event.key === Qt.Key_Enter)
                        sidebar.open(row.index);
                    else if (event.key === Qt.Key_Delete || event.key === Qt.Key_Backspace)
                        sidebar.chats.remove(row.index);
                    else if (event.key === Qt.Key_F2)
                        row.startRenaming();
                    else if (event.key === Qt.Key_Menu || event.key === Qt.Key_Space)
                        sidebar.showMenu(row.index, row);
                    else
                        event.accepted = false;
                }

                delegate: ChatRow {
                    width: list.width
                    isOpen: index === sidebar.chats.openRow
                    hasKeyboard: list.activeFocus && index === list.currentIndex
                    onOpened: sidebar.open(index)
                    onMenuRequested: beside => sidebar.showMenu(index, beside)
                    onRenamed: title => sidebar.chats.rename(index, title)
                }

                ScrollBar.vertical: ThinScrollBar {}
            }

            WheelScroller {
                view: list
            }

            Caption {
                width: parent.width
                visible: list.count === 0
                padding: 10
                topPadding: 16
                text: sidebar.chats.query !== "" ? qsTr("No chat has all of these words.")
                    : sidebar.projects.current.projectId !== 0 ? qsTr("This project's chats will be kept here.")
                    : qsTr("Your chats will be kept here, on this computer alone.")
            }
        }

        Card {
            Layout.fillWidth: true
            Layout.topMargin: 6
            implicitHeight: Theme.controlHeight + 8
            visible: sidebar.chats.canUndo
            radius: 10

            RowLayout {
                anchors.fill: parent
                anchors.leftMargin: 10
                anchors.rightMargin: 4

                Caption {
                    Layout.fillWidth: true
                    text: qsTr("Deleted “%1”").arg(sidebar.chats.deletedTitle)
                    wrapMode: Text.NoWrap
                    elide: Text.ElideRight
                }

                PushButton {
                    objectName: "undoDelete"
                    flat: true
                    label: qsTr("Undo")
                    onClicked: sidebar.chats.undoRemove()
                }
            }
        }

        PushButton {
            objectName: "import"
            Layout.topMargin: 6
            flat: true
            iconName: "folder"
            label: qsTr("Import a chat…")
            onClicked: sidebar.importRequested()
        }
    }

    Rule {
        anchors.right: parent.right
        height: parent.height
    }

    ChatMenu {
        id: menu

        chats: sidebar.chats
        projects: sidebar.projects
        onRenameRequested: sidebar.rowAt(row)?.startRenaming()
        onExportRequested: format => exporter.ask(row, format)
    }

    Exporter {
        id: exporter

        chats: sidebar.chats
        onFinished: sidebar.finished()
    }

    Connections {
        target: sidebar.chats

        function onQueryChanged(): void {
            if (sidebar.chats.query === "")
                search.clear();
        }
    }
}
