import QtQuick
import QtQuick.Layouts
import Parlor

// The few settings that are changed while chatting. SettingsSheet has the rest.
Rectangle {
    id: panel

    required property Settings settings
    required property ChatValues values
    required property ModelController models

    signal moreRequested

    function takeFocus(): void {
        temperature.takeFocus();
        view.contentY = 0;
    }

    color: Theme.panel

    ScrollingForm {
        id: view

        objectName: "settingsPanel"
        width: parent.width
        height: more.y - 10
        contentHeight: column.height + 16

        ColumnLayout {
            id: column

            x: 20
            y: 12
            width: view.width - 40
            spacing: 8

            ScopeHeading {
                title: qsTr("This chat")
                remark: qsTr("and new ones with its model")
            }

            NumberRow {
                id: temperature

                setting: panel.values.temperature
                label: qsTr("Temperature")
                explanation: qsTr("Lower is steadier, higher more inventive.")
                step: 0.05
            }

            TextRow {
                label: qsTr("System prompt")
                explanation: qsTr("The model reads it before the chat.")
                placeholder: qsTr("How should the model behave?")
                value: panel.values.systemPrompt
                onEdited: text => panel.values.systemPrompt = text
            }

            PresetRows {
                Layout.topMargin: 6
                settings: panel.settings
                values: panel.values
            }

            Rule {
                Layout.fillWidth: true
                Layout.topMargin: 4
            }

            ScopeHeading {
                title: qsTr("The app")
                remark: qsTr("for every chat and model")
            }

            NumberRow {
                setting: panel.settings.threads
                label: qsTr("Threads")
                explanation: panel.models.hosts.length > 0 ? qsTr("On each host. Auto is one for each of its cores.")
                             : setting.chosen ? qsTr("Auto uses whichever is measured to be fastest.")
                             : qsTr("Auto: %1 to read, %2 to write.").arg(panel.models.speeds.readingThreads)
                                                                     .arg(panel.models.speeds.writingThreads)
                placeholder: qsTr("Auto")
                step: 1
                to: Math.min(Math.max(panel.settings.cores, 2), setting.maximum)
            }
        }
    }

    Rule {
        anchors.bottom: view.bottom
        width: parent.width
        visible: view.contentHeight > view.height
    }

    PushButton {
        id: more

        objectName: "allSettings"
        anchors.bottom: parent.bottom
        anchors.bottomMargin: 10
        x: 20
        width: parent.width - 40
        label: qsTr("More settings…")
        hint: qsTr("Of this chat, this model and the app (Alt+S)")
        onClicked: panel.moreRequested()
    }

    Rule {
        anchors.left: parent.left
        height: parent.height
    }
}
