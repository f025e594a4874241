pragma ComponentBehavior: Bound

import QtQuick
import Parlor

// The usual folders, each a click away.
Column {
    id: column

    required property FileBrowser browser
    property alias places: rows.model

    spacing: 2

    Repeater {
        id: rows

        PickerRow {
            required property var modelData

            width: 11 * Theme.bodySize
            focusPolicy: Qt.TabFocus
            label: modelData.name
            iconName: modelData.icon
            highlighted: visualFocus || modelData.path === column.browser.folder
            onClicked: column.browser.browse(modelData.path)
        }
    }
}
