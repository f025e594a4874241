import QtQuick
import Parlor

PopupMenu {
    id: formats

    signal chosen(int format)

    // After the menu has closed, and has handed the focus back.
    function choose(format: int): void {
        Qt.callLater(chosen, format); // qmllint disable
    }

    MenuAction {
        objectName: "exportMarkdown"
        text: qsTr("Markdown")
        keys: qsTr("to edit")
        onTriggered: formats.choose(ChatList.Markdown)
    }

    MenuAction {
        objectName: "exportJson"
        text: qsTr("JSON")
        keys: qsTr("to import again")
        onTriggered: formats.choose(ChatList.Json)
    }
}
