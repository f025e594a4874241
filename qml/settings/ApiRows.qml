import QtQuick
import QtQuick.Layouts
import Parlor

ColumnLayout {
    id: rows

    required property ApiController api

    spacing: 16

    Rule {
        Layout.fillWidth: true
        Layout.topMargin: 4
    }

    PlainLabel {
        text: qsTr("API")
        font.pixelSize: Theme.headingSize
        font.weight: Font.DemiBold
    }

    ChoiceRow {
        objectName: "apiSwitch"
        label: qsTr("Serve to other programs")
        explanation: qsTr("Editors and scripts made for OpenAI's API can use your models. Your own messages go first.")
        options: [qsTr("Off"), qsTr("On")]
        current: rows.api.enabled ? 1 : 0
        onChosen: index => rows.api.enabled = index === 1
    }

    ColumnLayout {
        visible: rows.api.enabled
        spacing: 16

        RowLayout {
            PlainLabel {
                objectName: "apiStatus"
                Layout.fillWidth: true
                text: rows.api.problem || rows.api.url
                color: rows.api.problem ? Theme.danger : Theme.text
                wrapMode: Text.Wrap
            }

            PushButton {
                implicitHeight: Theme.scaled(28)
                visible: rows.api.url !== ""
                flat: true
                iconName: "copy"
                hint: qsTr("Copy the base URL")
                Accessible.name: hint
                onClicked: Clipboard.copy(rows.api.url)
            }
        }

        NumberRow {
            setting: rows.api.port
            label: qsTr("Port")
            explanation: qsTr("0 takes any that is free.")
        }

        LineRow {
            label: qsTr("Address")
            explanation: qsTr("0.0.0.0 lets other computers in, unencrypted, and needs a key.")
            placeholder: "127.0.0.1"
            value: rows.api.address
            onEdited: text => rows.api.address = text
        }

        LineRow {
            label: qsTr("API key")
            explanation: qsTr("If there is one, every program must send it.")
            placeholder: qsTr("None")
            secret: true
            value: rows.api.key
            onEdited: text => rows.api.key = text

            PushButton {
                objectName: "makeApiKey"
                implicitHeight: Theme.scaled(28)
                label: rows.api.key ? qsTr("Copy") : qsTr("Make one")
                Accessible.name: rows.api.key ? qsTr("Copy the key") : qsTr("Make a key")
                onClicked: rows.api.key ? Clipboard.copy(rows.api.key) : rows.api.makeKey()
            }
        }

        LineRow {
            label: qsTr("Allowed origins")
            explanation: qsTr("Web pages that may use it, such as http://localhost:3000.")
            placeholder: qsTr("None")
            value: rows.api.origins
            onEdited: text => rows.api.origins = text
        }

        LineRow {
            label: qsTr("Allowed hosts")
            explanation: qsTr("Names by which programs reach this computer, such as host.docker.internal.")
            placeholder: "localhost"
            value: rows.api.hosts
            onEdited: text => rows.api.hosts = text
        }
    }
}
