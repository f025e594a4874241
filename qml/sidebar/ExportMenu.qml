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
        objectName: "exportPdf"
        text: qsTr("PDF")
        keys: qsTr("to print")
        onTriggered: formats.choose(ChatExporter.Pdf)
    }

    MenuAction {
        objectName: "exportHtml"
        text: qsTr("Web page")
        keys: qsTr("to share")
        onTriggered: formats.choose(ChatExporter.Html)
    }

    MenuAction {
        objectName: "exportMarkdown"
        text: qsTr("Markdown")
        keys: qsTr("to edit")
        onTriggered: formats.choose(ChatExporter.Markdown)
    }

    MenuAction {
        objectName: "exportJson"
        text: qsTr("JSON")
        keys: qsTr("to import again")
        onTriggered: formats.choose(ChatExporter.Json)
    }
}
