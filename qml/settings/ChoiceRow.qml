import QtQuick
import QtQuick.Layouts
import Parlor

// A setting with a few options, of which the first is the default.
ColumnLayout {
    id: row

    required property string label
    required property string explanation
    required property var options
    required property int current

    signal chosen(int index)

    spacing: 4

    SettingHeader {
        label: row.label
        chosen: row.current !== 0
        defaultText: row.options[0]
        onResetRequested: row.chosen(0)
    }

    Segmented {
        Layout.fillWidth: true
        options: row.options
        current: row.current
        Accessible.role: Accessible.Grouping
        Accessible.name: row.label
        onChosen: index => row.chosen(index)
    }

    Caption {
        Layout.fillWidth: true
        text: row.explanation
    }
}
