import QtQuick
import Parlor

// The card of a piece of code, whose text is the message's own. Its header and its scroll bar stay in sight for as
// long as the code does.
Item {
    id: card

    required property int index
    required property rect area
    required property string language
    required property int firstBlock
    required property real fullWidth
    // An item behind the message's text.
    required property Item ground
    required property int headerHeight
    // What is in sight, measured from the card's top.
    required property real seenFrom
    required property real seenTo

    readonly property alias scroller: scroller
    readonly property alias offset: scroller.contentX
    // The text is clipped only at the message's edge, so an indented card follows it that far.
    readonly property real overhang: Math.min(offset, area.x)
    // A TextEdit clips this far past its right edge, to leave room for a cursor.
    readonly property int spill: fullWidth > area.width ? 4 : 0

    signal copyRequested

    // For a part of the text, where it now stands in the message.
    function reveal(part: rect): void {
        scroller.reveal(Qt.rect(part.x + offset - area.x, 0, part.width, 0));
    }

    objectName: "codeCard"
    // Code runs from left to right in any language.
    LayoutMirroring.enabled: false
    LayoutMirroring.childrenInherit: true
    x: area.x - overhang
    width: area.width + overhang + spill
    height: area.height

    Rectangle {
        parent: card.ground
        x: card.x
        y: card.area.y
        z: 1
        width: card.width
        height: card.height
        radius: Theme.radius
        color: Theme.panel
        border.color: Theme.line
    }

    CodeHeader {
        y: Math.round(Math.max(0, Math.min(card.seenFrom, card.height - height - Theme.radius)))
        z: 1
        width: card.width
        height: card.headerHeight
        language: card.language
        coversCode: y > 0
        onCopyRequested: card.copyRequested()
    }

    SideScroller {
        id: scroller

        objectName: "codeScroller"
        x: card.overhang
        y: card.headerHeight
        width: card.area.width
        height: Math.max(0, Math.min(card.height, Math.round(card.seenTo)) - y)
        contentWidth: card.fullWidth
        barInset: Theme.radius
        activeFocusOnTab: contentWidth > width || activeFocus
        Accessible.role: Accessible.Pane
        Accessible.name: qsTr("Code")
    }
}
