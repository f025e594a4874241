// qmllint disable unqualified

import QtQuick
import Parlor

SelectableText {
    id: body

    property alias source: document.source
    /// Whether `source` is Markdown. Otherwise it is shown literally.
    property alias markdown: document.markdown
    readonly property alias rightToLeft: document.rightToLeft
    readonly property string linkAtCursor: cursorVisible ? linkAt(cursorRectangle.x + 1, cursorRectangle.y + 4) : ""

    objectName: "messageText"
    font.pixelSize: Theme.readingSize
    topPadding: document.roomAbove
    bottomPadding: document.roomBelow
    tabStopDistance: font.pixelSize * 2.1
    activeFocusOnTab: true
    selectByKeyboard: true
    // As static text, only its name would be read out.
    Accessible.role: Accessible.EditableText
    Accessible.readOnly: true
    Accessible.name: markdown ? qsTr("Reply") : qsTr("Your message")

    onContentSizeChanged: document.measure()
    onWidthChanged: document.measure()
    onLinkActivated: link => Qt.openUrlExternally(link)
    onActiveFocusChanged: cursorVisible = activeFocus && !pointer.hovered
    Keys.onPressed: event => {
        event.accepted = event.key === Qt.Key_Return && linkAtCursor !== "";
        if (event.accepted)
            linkActivated(linkAtCursor);
    }

    MessageDocument {
        id: document

        // The selection before an edit.
        property int anchor
        property int cursor
        property string selected

        // Closing a mark such as ** moves the words after it back, and the selection goes with them.
        function shiftOfSelection(): int {
            for (let shift = 0; shift <= Math.min(anchor, cursor, 12); ++shift) {
                if (body.getText(anchor - shift, cursor - shift) === selected)
                    return shift;
            }
            return 0;
        }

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

        onAboutToEdit: {
            cursor = body.cursorPosition;
            anchor = cursor === body.selectionStart ? body.selectionEnd : body.selectionStart;
            selected = anchor === cursor ? "" : body.getText(anchor, cursor);
        }
        onEdited: {
            if (selected !== "" && body.getText(body.selectionStart, body.selectionEnd) !== selected) {
                const shift = shiftOfSelection();
                body.select(Math.min(anchor - shift, body.length), Math.min(cursor - shift, body.length));
            }
            selected = "";
        }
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

    MouseArea {
        anchors.fill: parent
        visible: body.hoveredLink !== ""
        acceptedButtons: Qt.NoButton
        cursorShape: Qt.PointingHandCursor
    }

    HoverHandler {
        id: pointer
    }

    Loader {
        active: body.hoveredLink !== "" || body.linkAtCursor !== ""
        onLoaded: (item as Hint).open()

        sourceComponent: Hint {
            readonly property var beside: body.hoveredLink ? pointer.point.position : body.cursorRectangle

            objectName: "linkAddress"
            x: Math.max(0, Math.min(beside.x, body.width - width))
            y: beside.y + 20
            width: Math.min(implicitWidth, body.width)
            delay: 150
            text: body.hoveredLink || body.linkAtCursor
        }
    }
}
