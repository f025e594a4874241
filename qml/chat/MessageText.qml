// qmllint disable unqualified

import QtQuick
import Parlor

DocumentText {
    id: body

    property alias source: document.source
    /// Whether `source` is Markdown. Otherwise it is shown literally.
    property alias markdown: document.markdown
    readonly property alias rightToLeft: document.rightToLeft

    objectName: "messageText"
    topPadding: document.roomAbove
    bottomPadding: document.roomBelow
    tabStopDistance: font.pixelSize * 2.1
    Accessible.name: markdown ? qsTr("Reply") : qsTr("Your message")

    onContentSizeChanged: document.measure()
    onWidthChanged: document.measure()
    // So that the list of messages knows the height of the tables at once.
    Component.onCompleted: document.layOutNow()

    MessageDocument {
        id: document

        target: body.textDocument
        textSize: body.font.pixelSize
        colours: ({
                "muted": Theme.muted,
                "link": Theme.accent,
                "chip": Theme.bubble,
                "comment": Theme.dark ? "#8d9194" : "#77736b",
                "keyword": Theme.dark ? "#d9a0e8" : "#9339a8",
                "string": Theme.dark ? "#8fd0a0" : "#26753a",
                "number": Theme.dark ? "#f0ab78" : "#ad4f10",
                "name": Theme.dark ? "#86b9f2" : "#1f5fb5",
                "type": Theme.dark ? "#e3c57d" : "#86620a"
            })

        onAboutToEdit: body.holdSelection()
        onEdited: body.restoreSelection()
    }

    Item {
        y: body.topPadding
        z: -1

        Repeater {
            model: document.backdrops

            delegate: Backdrop {}
        }
    }

    // Above the text, which would take their clicks.
    Repeater {
        model: document.codeCards

        delegate: CodeHeader {
            y: body.topPadding + area.y
            height: Math.round(body.font.pixelSize * 2.25)
            onCopyRequested: Clipboard.copy(document.codeAt(firstBlock))
        }
    }

    Repeater {
        model: document.tables

        delegate: MessageTable {
            y: body.topPadding + area.y
            message: document
            selectedFrom: body.selectionStart
            selectedTo: body.selectionEnd
        }
    }
}
