import QtQuick
import QtQuick.Layouts
import Parlor

SettingsPage {
    id: page

    required property ApiController api

    scope: qsTr("For the whole app, while its window is open. Other programs send their own prompt and sampling values.")

    ChoiceRow {
        objectName: "apiSwitch"
        label: qsTr("Serve to other programs")
        explanation: qsTr("Editors and scripts made for OpenAI, Anthropic, Ollama or llama.cpp can use your models. Your own messages go first.")
        options: [qsTr("Off"), qsTr("On")]
        current: page.api.enabled ? 1 : 0
        onChosen: index => page.api.enabled = index === 1
    }

    ColumnLayout {
        visible: page.api.enabled
        spacing: 16

        RowLayout {
            PlainLabel {
                objectName: "apiStatus"
                Layout.fillWidth: true
                text: page.api.problem || page.api.url
                color: page.api.problem ? Theme.danger : Theme.text
                wrapMode: Text.Wrap
            }

            PushButton {
                implicitHeight: Theme.scaled(28)
                visible: page.api.url !== ""
                flat: true
                iconName: "copy"
                hint: qsTr("Copy the base URL. Only OpenAI's clients need its /v1")
                Accessible.name: qsTr("Copy the base URL")
                onClicked: Clipboard.copy(page.api.url)
            }
        }

        NumberRow {
            setting: page.api.parallel
            label: qsTr("Replies at once")
            explanation: qsTr("Together they write more, and each more slowly. Fewer run where memory is short. 1 keeps them in order.")
        }

        NumberRow {
            setting: page.api.port
            label: qsTr("Port")
            explanation: qsTr("0 takes any that is free.")
        }

        LineRow {
            label: qsTr("Address")
            explanation: qsTr("0.0.0.0 lets other computers in, unencrypted, and needs a key.")
            placeholder: "127.0.0.1"
            value: page.api.address
            onEdited: text => page.api.address = text
        }

        LineRow {
            label: qsTr("API key")
            explanation: qsTr("If there is one, every program must send it.")
            placeholder: qsTr("None")
            secret: true
            value: page.api.key
            onEdited: text => page.api.key = text

            PushButton {
                objectName: "makeApiKey"
                implicitHeight: Theme.scaled(28)
                label: page.api.key ? qsTr("Copy") : qsTr("Make one")
                Accessible.name: page.api.key ? qsTr("Copy the key") : qsTr("Make a key")
                onClicked: page.api.key ? Clipboard.copy(page.api.key) : page.api.makeKey()
            }
        }

        LineRow {
            label: qsTr("Allowed origins")
            explanation: qsTr("Web pages that may use it, such as http://localhost:3000.")
            placeholder: qsTr("None")
            value: page.api.origins
            onEdited: text => page.api.origins = text
        }

        LineRow {
            label: qsTr("Allowed hosts")
            explanation: qsTr("Names by which programs reach this computer, such as host.docker.internal.")
            placeholder: "localhost"
            value: page.api.hosts
            onEdited: text => page.api.hosts = text
        }

        // Last, since its height keeps changing.
        PlainLabel {
            id: requests

            property string lines

            objectName: "apiRequests"
            Layout.fillWidth: true
            visible: page.api.url !== ""
            text: lines || qsTr("No request is under way.")
            color: Theme.muted
            wrapMode: Text.Wrap

            Timer {
                interval: 500
                running: requests.visible
                repeat: true
                triggeredOnStart: true
                onTriggered: {
                    const all = page.api.describeRequests();
                    const shown = all.slice(0, 6);
                    if (all.length > shown.length)
                        shown.push(qsTr("And %L1 more").arg(all.length - shown.length));
                    requests.lines = shown.join("\n");
                }
            }
        }
    }
}
