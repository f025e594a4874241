import QtQuick
import QtQuick.Layouts

// Lays out an item for each row of a model. A Repeater must not stand directly in a layout: Qt 6.4 goes on using the
// deleted items of a nested layout if the outer one is resized first. The Item here keeps the two layouts apart.
Item {
    id: repeated

    property alias model: repeater.model
    property alias delegate: repeater.delegate
    property alias columns: grid.columns
    property int spacing: 0
    readonly property int count: repeater.count

    visible: count > 0
    implicitHeight: grid.implicitHeight

    GridLayout {
        id: grid

        width: repeated.width
        columns: 1
        columnSpacing: repeated.spacing
        rowSpacing: repeated.spacing

        Repeater {
            id: repeater
        }
    }
}
