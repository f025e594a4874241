pragma ComponentBehavior: Bound

import QtQuick
import Parlor

// Gives the text around it a menu on the right button. The menu is made on first use, since a chat has many texts.
MouseArea {
    id: area

    required property TextEdit editor
    // The composer takes the files on the clipboard, which a text cannot.
    property UnsentFiles unsentFiles: null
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
                enabled: area.editor.canPaste || area.unsentFiles !== null
                onTriggered: {
                    if (!area.unsentFiles?.paste())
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
