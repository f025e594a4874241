import QtQuick
import QtQuick.Layouts
import Parlor

// A setting that is one line of text, and applies once it has been typed whole.
ColumnLayout {
    id: row

    required property string label
    required property string value
    required property string explanation
    property string placeholder
    // Shown only while it has the focus.
    property bool secret: false
    default property alias buttons: header.data

    signal edited(string text)

    spacing: 4

    onValueChanged: field.text = value

    SettingHeader {
        id: header

        label: row.label
        chosen: row.value !== ""
        defaultText: row.placeholder
        onResetRequested: row.edited("")
    }

    LineField {
        id: field

        objectName: row.label
        Layout.fillWidth: true
        placeholderText: row.placeholder
        echoMode: row.secret && !activeFocus && !menuOpen ? TextInput.Password : TextInput.Normal
        Accessible.name: row.label
        Accessible.description: row.explanation
        Component.onCompleted: text = row.value
        onEditingFinished: {
            if (!menuOpen)
                row.edited(text);
        }
    }

    Caption {
        Layout.fillWidth: true
        text: row.explanation
    }
}
