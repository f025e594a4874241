pragma ComponentBehavior: Bound

import QtQuick
import Parlor

// The latest values as bars, from zero. Plain rectangles are the cheapest thing that the software renderer draws.
Item {
    id: graph

    required property var values
    required property int capacity
    property color color: Theme.accent

    readonly property real peak: Math.max(...values)

    implicitWidth: 3 * capacity
    implicitHeight: 16
    Accessible.role: Accessible.Chart

    Repeater {
        model: graph.capacity

        Rectangle {
            required property int index

            x: 3 * index
            y: graph.height - height
            width: 2
            height: index < graph.values.length ? Math.ceil(graph.height * graph.values[index] / graph.peak) : 0
            color: graph.color
        }
    }
}
