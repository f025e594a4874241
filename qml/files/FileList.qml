import QtQuick
import Parlor

// A folder's entries, filling a card.
ScrollingList {
    signal activated

    anchors.fill: parent
    anchors.margins: 5
    activeFocusOnTab: true
    Accessible.role: Accessible.List
    Accessible.name: qsTr("Files")
    Keys.onReturnPressed: activated()
    Keys.onEnterPressed: activated()
}
