pragma ComponentBehavior: Bound

import QtQuick
import Parlor

// Marks what the find bar has found in one message. The marks are translucent, since code would hide them behind it.
Item {
    id: marks

    required property MessageText editor
    required property ChatFinder finder
    required property int row
    // In the earlier texts of the message.
    required property int matchesBefore

    readonly property string query: finder.query
    readonly property int occurrence: finder.row === row ? finder.occurrence - matchesBefore : -1
    // Changes whenever the text may have moved.
    readonly property real extent: query === "" ? 0 : editor.length + editor.width + editor.contentHeight
    property var found: []

    function measure(): void {
        if (query !== "" || found.length > 0)
            found = finder.marksIn(editor.textDocument, query, occurrence);
    }

    function currentTop(): real {
        measure();
        const mark = found.find(each => each.current);
        if (!mark)
            return 0;
        mark.editor.revealRequested(mark.area);
        // With a line to spare, since the header of a piece of code may lie over the top of the view.
        return mark.editor.mapToItem(editor, 0, mark.editor.topPadding + mark.area.y - mark.area.height).y;
    }

    onQueryChanged: soon.restart()
    onOccurrenceChanged: soon.restart()
    onExtentChanged: soon.restart()

    Connections {
        target: marks.editor

        function onCodeScrolled(): void {
            soon.restart();
        }
    }

    Timer {
        id: soon

        interval: 0
        onTriggered: marks.measure()
    }

    Repeater {
        model: marks.found

        delegate: Item {
            id: mark

            required property var modelData

            // A mark in a table scrolls with it.
            Item {
                parent: mark.modelData.editor
                y: mark.modelData.editor?.topPadding ?? 0

                Rectangle {
                    objectName: mark.modelData.current ? "currentMatch" : "match"
                    x: mark.modelData.area.x - 1
                    y: mark.modelData.area.y
                    width: mark.modelData.area.width + 2
                    height: mark.modelData.area.height
                    radius: 3
                    color: mark.modelData.current ? Theme.currentMatch : Theme.match
                    border.width: mark.modelData.current ? 1 : 0
                    border.color: Theme.caution
                }
            }
        }
    }
}
