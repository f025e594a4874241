pragma ComponentBehavior: Bound

import QtQuick
import Parlor

// Gives the text around it a menu on the right button. The menu is made on first use, since a chat has many texts.
MouseArea {
    id: area

    required property TextEdit editor
    // A draft takes the files on the clipboard, which a text cannot.
    property DraftFiles draftFiles: null
    property bool open: false
    property PopupMenu menu

    anchors.fill: parent
    acceptedButtons: Qt.RightButton
    cursorShape: Qt.IBeamCursor

    onClicked: {
        open = true;
        menu = menu ?? menuComponent.createObject(area);
        menu.popup();
    }

    Component {
        id: menuComponent

        PopupMenu {
            onClosed: area.open = false

            MenuAction {
                text: qsTr("Copy")
                keys: qsTr("Ctrl+C")
                enabled: area.editor.selectedText !== ""
                onTriggered: area.editor.copy()
            }

            MenuAction {
                objectName: "paste"
                text: qsTr("Paste")
                keys: qsTr("Ctrl+V")
                enabled: area.editor.canPaste || area.draftFiles !== null
                onTriggered: {
                    if (!area.draftFiles?.paste())
                        area.editor.paste();
                }
            }

            MenuAction {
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
