pragma ComponentBehavior: Bound

import QtQuick
import Parlor

// Gives the text around it a menu on the right button. The menu is made on first use, since a chat has many texts.
MouseArea {
    id: area

    // A TextEdit or a TextInput, which share no type.
    required property var editor
    // The composer takes the files on the clipboard, which a text cannot.
    property UnsentFiles unsentFiles: null
    property bool secret: false
    property bool open: false
    property PopupMenu menu

    component Edit: MenuAction {
        required property bool offered
        property bool possible: true

        height: offered ? implicitHeight : 0
        visible: offered
        enabled: offered && possible
    }

    function prepare(): void {
        // Once the menu has closed, the focus goes back to where it was.
        if (!editor.readOnly)
            editor.forceActiveFocus();
        open = true;
        menu = menu ?? menuComponent.createObject(area);
    }

    function showAtCursor(): void {
        prepare();
        menu.popup(area, editor.cursorRectangle.x, editor.cursorRectangle.bottom);
    }

    anchors.fill: parent
    acceptedButtons: Qt.RightButton
    cursorShape: Qt.IBeamCursor

    onClicked: {
        prepare();
        menu.popup();
    }

    Component {
        id: menuComponent

        PopupMenu {
            id: actions

            readonly property bool edits: !area.editor.readOnly
            readonly property bool canCopy: area.editor.selectedText !== "" && !area.secret

            onClosed: area.open = false

            Edit {
                objectName: "undo"
                text: qsTr("Undo")
                keys: qsTr("Ctrl+Z")
                offered: actions.edits
                possible: area.editor.canUndo
                onTriggered: area.editor.undo()
            }

            Edit {
                objectName: "redo"
                text: qsTr("Redo")
                keys: qsTr("Ctrl+Shift+Z")
                offered: actions.edits
                possible: area.editor.canRedo
                onTriggered: area.editor.redo()
            }

            Edit {
                objectName: "cut"
                text: qsTr("Cut")
                keys: qsTr("Ctrl+X")
                offered: actions.edits
                possible: actions.canCopy
                onTriggered: area.editor.cut()
            }

            MenuAction {
                objectName: "copy"
                text: qsTr("Copy")
                keys: qsTr("Ctrl+C")
                enabled: actions.canCopy
                onTriggered: area.editor.copy()
            }

            Edit {
                objectName: "paste"
                text: qsTr("Paste")
                keys: qsTr("Ctrl+V")
                offered: actions.edits
                possible: area.editor.canPaste || area.unsentFiles !== null
                onTriggered: {
                    if (!area.unsentFiles?.paste())
                        area.editor.paste();
                }
            }

            MenuAction {
                objectName: "selectAll"
                text: qsTr("Select all")
                keys: qsTr("Ctrl+A")
                onTriggered: {
                    area.editor.forceActiveFocus();
                    area.editor.selectAll();
                }
            }
        }
    }
}
