import QtQuick
import QtQuick.Controls.Basic
import QtQuick.Layouts
import Parlor

// A setting that is a text of any length.
ColumnLayout {
    id: row

    required property string label
    required property string value
    required property string explanation
    property string placeholder
    property string problem

    signal edited(string text)

    spacing: 4

    onValueChanged: {
        if (box.text.trim() !== value.trim())
            box.text = value;
    }

    SettingHeader {
        label: row.label
        chosen: row.value !== ""
        // As an edit, which Ctrl+Z in the box takes back.
        onResetRequested: box.remove(0, box.length)
    }

    Card {
        Layout.fillWidth: true
        implicitHeight: Math.min(Math.max(box.implicitHeight + 2, 68), 220)
        radius: Theme.radius
        border.color: row.problem !== "" ? Theme.danger : box.activeFocus ? Theme.accent : Theme.outline

        Flickable {
            anchors.fill: parent
            anchors.margins: 1
            boundsBehavior: Flickable.StopAtBounds
            clip: true

            ScrollBar.vertical: ThinScrollBar {}

            TextArea.flickable: TextBox {
                id: box

                objectName: row.label
                placeholderText: row.placeholder
                Accessible.name: row.label
                Accessible.description: row.explanation
                Component.onCompleted: text = row.value
                onTextChanged: {
                    if (row.visible && text !== row.value)
                        row.edited(text);
                }
            }
        }
    }

    Caption {
        Layout.fillWidth: true
        text: row.problem || row.explanation
        color: row.problem ? Theme.danger : Theme.muted
    }
}
