// qmllint disable unqualified

import QtQuick
import Parlor

DocumentText {
    id: body

    property alias source: document.source
    /// Whether `source` is Markdown. Otherwise it is shown literally.
    property alias markdown: document.markdown
    readonly property alias rightToLeft: document.rightToLeft
    readonly property alias hasTypedCode: document.hasTypedCode
    readonly property CodeCard cardAtCursor: activeFocus ? cardAt(cursorRectangle.y - topPadding) : null

    // Code has moved sideways under the same text.
    signal codeScrolled

    // The height is measured in the document, below the padding.
    function cardAt(height: real): CodeCard {
        for (let index = 0; index < cards.count; ++index) {
            const card = cards.itemAt(index) as CodeCard;
            if (card && card.area.top <= height && height < card.area.bottom)
                return card;
        }
        return null;
    }

    function endsLine(position: int): bool {
        return position === length || /[\n\u2029]/.test(getText(position, position + 1));
    }

    objectName: "messageText"
    topPadding: document.roomAbove
    bottomPadding: document.roomBelow
    tabStopDistance: font.pixelSize * 2.1
    Accessible.name: markdown ? qsTr("Reply") : qsTr("Your message")
    clip: document.overflows
    // After a click there is no cursor for the arrow keys to move.
    Keys.forwardTo: cardAtCursor && !cursorVisible ? [cardAtCursor.scroller] : []

    onRevealRequested: area => cardAt(area.y)?.reveal(area)
    onCursorPositionChanged: {
        // A drag that passes over short lines does not pull scrolled code back.
        const isDraggedOn = selectionStart !== selectionEnd && (cursorRectangle.x > 0 || !endsLine(cursorPosition));
        if (activeFocus && (cursorVisible || isDraggedOn))
            revealRequested(Qt.rect(cursorRectangle.x, cursorRectangle.y - topPadding, 1, 1));
    }
    onContentSizeChanged: document.measure()
    onWidthChanged: document.measure()
    // So that the list of messages knows the height of the tables at once.
    Component.onCompleted: document.layOutNow()

    MessageDocument {
        id: document

        target: body.textDocument
        textSize: body.font.pixelSize
        colours: Object.assign({
            "muted": Theme.muted,
            "link": Theme.accent,
            "chip": Theme.bubble
        }, coloursOfCode(Theme.dark))

        onAboutToEdit: body.holdSelection()
        onEdited: body.restoreSelection()
    }

    Viewport {
        id: viewport

        target: cards.count > 0 ? behind : null
    }

    Item {
        id: behind

        y: body.topPadding
        z: -1

        Repeater {
            model: document.backdrops

            delegate: Backdrop {}
        }
    }

    // Above the text, which would take their clicks.
    Repeater {
        id: cards

        model: document.codeCards

        delegate: CodeCard {
            y: body.topPadding + area.y
            ground: behind
            headerHeight: Math.round(body.font.pixelSize * 2.25)
            seenFrom: viewport.top - area.y
            seenTo: viewport.bottom - area.y
            onCopyRequested: Clipboard.copy(document.codeAt(firstBlock))
            onOffsetChanged: {
                document.scrollCode(index, offset);
                body.codeScrolled();
            }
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
