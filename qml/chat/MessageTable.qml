pragma ComponentBehavior: Bound

import QtQuick
import Parlor

// A table of a message, over the room that the message's text keeps for it.
SideScroller {
    id: table

    required property rect area
    required property int firstBlock
    required property MessageDocument message
    // The selection of the message's text, which takes a table whole.
    required property int selectedFrom
    required property int selectedTo

    objectName: "table"
    x: area.x
    width: area.width
    height: document.height
    contentWidth: document.width

    Rectangle {
        width: document.width
        height: document.rowEnds[0] ?? 0
        radius: Theme.radius
        color: Theme.bubble
    }

    Repeater {
        model: Math.max(document.rowEnds.length - 1, 0)

        delegate: Rectangle {
            required property int index

            y: document.rowEnds[index + 1] ?? 0
            width: document.width
            height: 1
            color: Theme.line
        }
    }

    Rectangle {
        anchors.fill: cells
        visible: table.selectedFrom <= document.position && document.position < table.selectedTo
        color: Theme.selection
    }

    DocumentText {
        id: cells

        objectName: "tableText"
        width: document.width
        height: document.rowEnds[document.rowEnds.length - 1] ?? 0
        wrapMode: TextEdit.WordWrap
        Accessible.name: qsTr("Table")
        // After a click there is no cursor for the arrow keys to move.
        Keys.forwardTo: cursorVisible ? [] : [table]

        onRevealRequested: area => table.reveal(area)
        onCursorRectangleChanged: {
            if (activeFocus && (cursorVisible || selectedText !== ""))
                table.reveal(cursorRectangle);
        }

        TableDocument {
            id: document

            target: cells.textDocument
            message: table.message
            block: table.firstBlock
            room: table.width

            onAboutToEdit: cells.holdSelection()
            onEdited: cells.restoreSelection()
        }
    }
}
