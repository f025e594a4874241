import QtQuick
import Parlor

// Marks what the find bar has found in one message. The marks are translucent, since code would hide them behind it.
Item {
    id: marks

    required property TextEdit editor
    required property ChatFinder finder
    required property int row

    readonly property string query: finder.query
    readonly property int occurrence: finder.row === row ? finder.occurrence : -1
    // Changes whenever the text may have moved.
    readonly property real extent: query === "" ? 0 : editor.length + editor.width + editor.contentHeight
    property var found: []

    function measure(): void {
        if (query !== "" || found.length > 0)
            found = finder.marksIn(editor.textDocument, query, occurrence);
    }

    function currentTop(): real {
        measure();
        return y + (found.find(mark => mark.current)?.area.y ?? 0);
    }

    y: editor.topPadding

    onQueryChanged: soon.restart()
    onOccurrenceChanged: soon.restart()
    onExtentChanged: soon.restart()

    Timer {
        id: soon

        interval: 0
        onTriggered: marks.measure()
    }

    Repeater {
        model: marks.found

        delegate: Rectangle {
            required property var modelData

            objectName: modelData.current ? "currentMatch" : "match"
            x: modelData.area.x - 1
            y: modelData.area.y
            width: modelData.area.width + 2
            height: modelData.area.height
            radius: 3
            color: modelData.current ? Theme.currentMatch : Theme.match
            border.width: modelData.current ? 1 : 0
            border.color: Theme.caution
        }
    }
}
