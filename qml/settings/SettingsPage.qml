import QtQuick
import QtQuick.Layouts
import Parlor

// A page of the settings' sheet: what it applies to, and then its rows.
ColumnLayout {
    id: page

    required property string scope

    spacing: 16

    Rectangle {
        Layout.fillWidth: true
        implicitHeight: line.implicitHeight + 16
        radius: Theme.radius
        color: Theme.accentSoft

        PlainLabel {
            id: line

            objectName: "settingsScope"
            x: 12
            y: 8
            width: parent.width - 24
            text: page.scope
            wrapMode: Text.Wrap
        }
    }
}
