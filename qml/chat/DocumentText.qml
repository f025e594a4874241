// qmllint disable unqualified

import QtQuick
import Parlor

// What a message's text and its tables have in common: links, formulas, and a selection that outlasts edits.
SelectableText {
    id: body

    readonly property string linkAtCursor: cursorVisible ? linkAt(cursorRectangle.x + 1, cursorRectangle.y + 4) : ""
    // The selection before an edit.
    property int heldAnchor
    property int heldCursor
    property string held

    // A part of the text should be scrolled into sight.
    signal revealRequested(rect area)

    // In place of TextEdit's own.
    function copy(): void {
        copier.copy();
    }

    function holdSelection(): void {
        heldCursor = cursorPosition;
        heldAnchor = heldCursor === selectionStart ? selectionEnd : selectionStart;
        held = heldAnchor === heldCursor ? "" : getText(heldAnchor, heldCursor);
    }

    // Closing a mark such as ** moves the words after it back, and the selection goes with them.
    function shiftOfSelection(): int {
        for (let shift = 0; shift <= Math.min(heldAnchor, heldCursor, 12); ++shift) {
            if (getText(heldAnchor - shift, heldCursor - shift) === held)
                return shift;
        }
        return 0;
    }

    function restoreSelection(): void {
        if (held !== "" && getText(selectionStart, selectionEnd) !== held) {
            const shift = shiftOfSelection();
            select(Math.min(heldAnchor - shift, length), Math.min(heldCursor - shift, length));
        }
        held = "";
    }

    font.pixelSize: Theme.readingSize
    activeFocusOnTab: true
    selectByKeyboard: true
    // As static text, only its name would be read out.
    Accessible.role: Accessible.EditableText
    Accessible.readOnly: true

    onLinkActivated: link => Qt.openUrlExternally(link)
    onActiveFocusChanged: cursorVisible = activeFocus && !pointer.hovered
    Keys.onPressed: event => {
        event.accepted = event.key === Qt.Key_Return && linkAtCursor !== "";
        if (event.accepted)
            linkActivated(linkAtCursor);
    }

    SourceCopier {
        id: copier
    }

    FormulaLayer {
        y: body.topPadding
        target: body.textDocument
        colour: body.color

        delegate: FormulaItem {
            id: formula

            objectName: "formula"
            Accessible.role: Accessible.Equation
            Accessible.name: source

            Loader {
                anchors.fill: parent
                active: formula.fullWidth > formula.width

                sourceComponent: SideScroller {
                    contentWidth: formula.fullWidth
                    activeFocusOnTab: true
                    Accessible.role: Accessible.Equation
                    Accessible.name: formula.source
                    onContentXChanged: formula.offset = contentX
                    Component.onCompleted: formula.offset = 0
                }
            }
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
