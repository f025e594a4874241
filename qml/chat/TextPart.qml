// qmllint disable unqualified

import QtQuick
import Parlor

// The user's words in a bubble, or a reply as Markdown.
Column {
    id: part

    required property string source
    // In the same message.
    required property string textBefore
    required property bool fromUser
    required property bool mayFold
    required property ChatFinder finder
    required property int row

    readonly property int inset: fromUser ? 14 : 0
    // Laying out a megabyte would hold up the window for seconds.
    readonly property int longestShown: fromUser ? 6000 : 60000
    readonly property bool folded: mayFold && source.length > longestShown

    signal unfoldRequested

    function hasMatchInView(): bool {
        marks.measure();
        return marks.found.some(mark => mark.current);
    }

    // How far down an item the match in view is.
    function matchTopIn(item: Item): real {
        return body.mapToItem(item, 0, marks.currentTop()).y;
    }

    spacing: 4

    Rectangle {
        id: bubble

        // Code keeps to the left, across from words that keep to the right.
        readonly property real textWidth: body.rightToLeft && body.hasTypedCode ? body.width : body.contentWidth

        anchors.right: parent.right
        width: part.fromUser ? Math.ceil(textWidth) + 2 * part.inset : part.width
        height: body.height + (part.fromUser ? 18 : 0)
        radius: 16
        color: part.fromUser ? Theme.bubble : "transparent"

        MessageText {
            id: body

            // The text keeps to one side of its room, and the bubble is cut to fit it.
            x: part.fromUser && rightToLeft ? bubble.width - part.inset - width : part.inset
            y: part.fromUser ? 11 : 0
            width: part.fromUser ? Math.round(part.width * 0.8) : part.width
            markdown: !part.fromUser
            source: part.folded ? part.source.slice(0, part.longestShown) + "…" : part.source

            FindMarks {
                id: marks

                editor: body
                finder: part.finder
                row: part.row
                matchesBefore: part.finder.countIn(part.textBefore, part.finder.query)
            }
        }
    }

    OnDemand {
        anchors.right: parent.right
        active: part.folded

        sourceComponent: PushButton {
            objectName: "unfold"
            implicitHeight: Theme.scaled(28)
            label: qsTr("Show all %L1 characters").arg(part.source.length)
            onClicked: part.unfoldRequested()
        }
    }
}
