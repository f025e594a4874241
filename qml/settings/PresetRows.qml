pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Parlor

ColumnLayout {
    id: rows

    required property Settings settings
    required property ChatValues values

    function save(): void {
        settings.savePreset(name.text, values);
        name.clear();
    }

    spacing: 8

    PlainLabel {
        text: qsTr("Presets")
        font.weight: Font.Medium
    }

    RepeatedLayout {
        Layout.fillWidth: true
        spacing: rows.spacing
        model: rows.settings.presets

        delegate: RowLayout {
            id: preset

            required property string modelData

            spacing: 4

            PushButton {
                objectName: "preset"
                Layout.fillWidth: true
                label: preset.modelData
                hint: qsTr("Use it in this chat")
                onClicked: rows.settings.applyPreset(preset.modelData, rows.values)
            }

            PushButton {
                flat: true
                iconName: "trash"
                hint: qsTr("Delete the preset")
                onClicked: rows.settings.removePreset(preset.modelData)
            }
        }
    }

    RowLayout {
        spacing: 4

        LineField {
            id: name

            objectName: "presetName"
            Layout.fillWidth: true
            placeholderText: qsTr("Name a new preset")
            Accessible.name: placeholderText
            onAccepted: rows.save()
        }

        PushButton {
            enabled: name.text.trim() !== ""
            label: Array.from(rows.settings.presets).includes(name.text.trim()) ? qsTr("Replace") : qsTr("Save")
            onClicked: rows.save()
        }
    }

    Caption {
        Layout.fillWidth: true
        text: qsTr("Keeps the system prompt, limits and sampling values.")
    }
}
