import QtQuick
import QtQuick.Layouts
import Parlor

ColumnLayout {
    id: rows

    required property TemplateSetting setting

    spacing: 16

    Rule {
        Layout.fillWidth: true
        Layout.topMargin: 4
    }

    ColumnLayout {
        spacing: 4

        PlainLabel {
            text: qsTr("Template")
            font.pixelSize: Theme.headingSize
            font.weight: Font.DemiBold
        }

        Caption {
            Layout.fillWidth: true
            text: qsTr("How a chat is laid out for this model. Leave both empty to use the model's own.")
        }
    }

    TextRow {
        label: qsTr("Chat template")
        explanation: qsTr("Turns the messages into the prompt.")
        placeholder: qsTr("Paste a Jinja template")
        value: rows.setting.source
        problem: rows.setting.sourceProblem
        onEdited: text => rows.setting.source = text
    }

    TextRow {
        label: qsTr("Template variables")
        explanation: qsTr("Values that the template reads, as JSON.")
        placeholder: '{"reasoning_effort": "low"}'
        value: rows.setting.variables
        problem: rows.setting.variablesProblem
        onEdited: text => rows.setting.variables = text
    }
}
