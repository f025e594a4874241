pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Parlor

// The speed measured with each number of threads. Those in use stand out.
ColumnLayout {
    id: table

    required property Speeds speeds

    component Cell: Caption {
        property bool inUse: false

        Layout.fillWidth: true
        Layout.preferredWidth: 1
        horizontalAlignment: Text.AlignRight
        wrapMode: Text.NoWrap
        color: inUse ? Theme.text : Theme.muted
        font.weight: inUse ? Font.DemiBold : Font.Normal
    }

    function describe(speed: real): string {
        return qsTr("%1/s").arg(speed.toLocaleString(Qt.locale(), "f", speed < 100 ? 1 : 0));
    }

    objectName: "threadSpeeds"
    visible: rows.count > 0
    spacing: 2

    RowLayout {
        Cell {
            text: qsTr("Threads")
            horizontalAlignment: Text.AlignLeft
        }

        Cell {
            text: qsTr("Tokens read")
        }

        Cell {
            text: qsTr("Written")
        }
    }

    Rule {
        Layout.fillWidth: true
    }

    RepeatedLayout {
        id: rows

        Layout.fillWidth: true
        spacing: table.spacing
        model: table.speeds.trials

        delegate: RowLayout {
            id: row

            required property var modelData

            Cell {
                text: row.modelData.threads
                horizontalAlignment: Text.AlignLeft
            }

            Cell {
                text: table.describe(row.modelData.reading)
                inUse: row.modelData.threads === table.speeds.readingThreads
            }

            Cell {
                text: table.describe(row.modelData.writing)
                inUse: row.modelData.threads === table.speeds.writingThreads
            }
        }
    }
}
