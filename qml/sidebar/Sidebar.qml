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

    function choose(row: int, modifiers: int): void {
        if (modifiers & Qt.ShiftModifier) {
            chats.selectUpTo(row, -1);
        } else if (modifiers & Qt.ControlModifier || chats.selectedCount > 0) {
            chats.toggleSelected(row);
        } else {
            open(row);
            return;
        }
        list.currentIndex = row;
        list.forceActiveFocus();
    }

    function extendSelection(step: int): void {
        const start = list.currentIndex;
        list.currentIndex = Math.max(0, Math.min(start + step, list.count - 1));
        chats.selectUpTo(list.currentIndex, start);
    }

    // Returns whether the key meant anything in the list.
    function obey(event: KeyEvent): bool {
        const row = rowAt(list.currentIndex);
        if (!row || row.renaming)
            return false;
        if (event.key === Qt.Key_Escape && chats.selectedCount > 0)
            chats.clearSelection();
        else if (event.modifiers & Qt.ShiftModifier && (event.key === Qt.Key_Up || event.key === Qt.Key_Down))
            extendSelection(event.key === Qt.Key_Up ? -1 : 1);
        else if (event.key === Qt.Key_Return || event.key === Qt.Key_Enter)
            open(row.index);
        else if (event.key === Qt.Key_Delete || event.key === Qt.Key_Backspace)
            chats.remove(chats.selectedCount > 0 ? -1 : row.index);
        else if (event.key === Qt.Key_F2)
            row.startRenaming();
        else if (event.key === Qt.Key_Space && (event.modifiers & Qt.ControlModifier || chats.selectedCount > 0))
            chats.toggleSelected(row.index);
        else if (event.key === Qt.Key_Menu || event.key === Qt.Key_Space)
            showMenu(row.index, row);
        else
            return false;
        return true;
    }

    function showMenu(row: int, beside: Item): void {
        const corner = beside.mapToItem(sidebar, LayoutMirroring.enabled ? beside.width - menu.width : 0, beside.height);
        menu.chat = chats.chatAt(row);
        // The keys go on from there, as after renaming.
        if (row >= 0)
            list.currentIndex = row;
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
            maximumLength: 500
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
            visible: sidebar.chats.query === "" && !sidebar.chats.showsArchive
            projects: sidebar.projects
            maximumListHeight: sidebar.height / 4
            onOpened: sidebar.finished()
            onAdded: sidebar.projectAdded()
        }

        PickerRow {
            objectName: "leaveArchive"
            Layout.fillWidth: true
            Layout.topMargin: 8
            visible: sidebar.chats.query === "" && sidebar.chats.showsArchive
            label: qsTr("Archive")
            iconName: "chevron-left"
            focusPolicy: Qt.TabFocus
            Accessible.name: qsTr("Leave the archive")
            onClicked: sidebar.chats.showsArchive = false
            Keys.onReturnPressed: clicked()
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

                Keys.onShortcutOverride: event => {
                    event.accepted = event.key === Qt.Key_Escape && sidebar.chats.selectedCount > 0;
                }
                Keys.onPressed: event => {
                    event.accepted = true;
                    if (event.matches(StandardKey.Undo))
                        sidebar.chats.tidying.undo();
                    else if (event.matches(StandardKey.SelectAll))
                        sidebar.chats.selectAll();
                    else
                        event.accepted = sidebar.obey(event);
                }

                delegate: ChatRow {
                    width: list.width
                    isOpen: index === sidebar.chats.openRow
                    hasKeyboard: list.activeFocus && index === list.currentIndex
                    selecting: sidebar.chats.selectedCount > 0
                    onClicked: modifiers => sidebar.choose(index, modifiers)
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
                    : sidebar.chats.showsArchive ? qsTr("Chats that you archive are kept here. Search still finds them.")
                    : sidebar.projects.current.projectId !== 0 ? qsTr("This project's chats will be kept here.")
                    : qsTr("Your chats will be kept here, on this computer alone.")
            }
        }

        SelectionBar {
            Layout.fillWidth: true
            Layout.topMargin: 6
            chats: sidebar.chats
            onMenuRequested: beside => sidebar.showMenu(-1, beside)
        }

        UndoCard {
            Layout.fillWidth: true
            Layout.topMargin: 6
            undoName: "undoDelete"
            deed: sidebar.chats.tidying.lastDeed
            onUndone: sidebar.chats.tidying.undo()
            onDismissed: sidebar.chats.tidying.lastDeed = ""
        }

        RowLayout {
            Layout.topMargin: 6
            spacing: 0

            PushButton {
                objectName: "import"
                Layout.fillWidth: true
                Layout.maximumWidth: implicitWidth
                flat: true
                iconName: "download"
                label: sidebar.width >= Theme.scaled(195) ? qsTr("Import…") : ""
                hint: qsTr("Import chats of Parlor, ChatGPT, Claude, LM Studio or Jan")
                onClicked: sidebar.importRequested()
            }

            Item {
                Layout.fillWidth: true
            }

            PushButton {
                objectName: "exportAll"
                flat: true
                iconName: "upload"
                hint: qsTr("Export all chats and projects")
                onClicked: exporter.askForAll()
            }

            PushButton {
                objectName: "showArchive"
                flat: true
                checked: sidebar.chats.showsArchive
                iconName: "archive"
                hint: qsTr("Archived chats")
                onClicked: {
                    sidebar.chats.query = "";
                    sidebar.chats.showsArchive = !sidebar.chats.showsArchive;
                }
            }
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
        onRenameRequested: sidebar.rowAt(row())?.startRenaming()
        onExportRequested: {
            exporter.chat = chat;
            formats.popup(sidebar, x, y);
        }
    }

    ExportMenu {
        id: formats

        onChosen: format => exporter.askForOne(format)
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
