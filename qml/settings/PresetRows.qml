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

    spacing: 4

    PlainLabel {
        text: qsTr("Presets")
        font.weight: Font.Medium
    }

    Flow {
        id: list

        Layout.fillWidth: true
        visible: rows.settings.presets.length > 0
        spacing: 4

        Repeater {
            model: rows.settings.presets

            Row {
                id: preset

                required property string modelData

                PushButton {
                    objectName: "preset"
                    width: Math.min(implicitWidth, list.width - remove.width)
                    implicitHeight: remove.implicitHeight
                    label: preset.modelData
                    hint: qsTr("Use it in this chat")
                    onClicked: rows.settings.applyPreset(preset.modelData, rows.values)
                }

                PushButton {
                    id: remove

                    objectName: "removePreset"
                    implicitHeight: Theme.scaled(28)
                    flat: true
                    iconName: "trash"
                    hint: qsTr("Delete the preset %1").arg(preset.modelData)
                    onClicked: rows.settings.removePreset(preset.modelData)
                }
            }
        }
    }

    RowLayout {
        spacing: 4

        LineField {
            id: name

            objectName: "presetName"
            Layout.fillWidth: true
            implicitHeight: Theme.scaled(28)
            placeholderText: qsTr("Name a new preset")
            Accessible.name: placeholderText
            onAccepted: rows.save()
        }

        PushButton {
            implicitHeight: name.implicitHeight
            enabled: name.text.trim() !== ""
            label: Array.from(rows.settings.presets).includes(name.text.trim()) ? qsTr("Replace") : qsTr("Save")
            onClicked: rows.save()
        }
    }

    Caption {
        Layout.fillWidth: true
        text: qsTr("Keeps this chat's values, for use in any other.")
    }
}
