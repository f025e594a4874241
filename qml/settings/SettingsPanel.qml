import QtQuick
import QtQuick.Controls.Basic
import QtQuick.Layouts
import Parlor

Rectangle {
    id: panel

    required property Settings settings
    required property ChatValues values
    required property ModelController models
    required property ApiController api
    required property DraftOffer draftOffer

    readonly property Item focused: Window.activeFocusItem

    function takeFocus(): void {
        temperature.takeFocus();
        view.contentY = 0;
    }

    color: Theme.panel

    onFocusedChanged: scroller.reveal(focused, 56)

    Flickable {
        id: view

        anchors.fill: parent
        contentHeight: column.height + 36
        boundsBehavior: Flickable.StopAtBounds
        clip: true

        ScrollBar.vertical: ThinScrollBar {}

        ColumnLayout {
            id: column

            x: 20
            y: 16
            width: view.width - 40
            spacing: 16

            NumberRow {
                id: temperature

                setting: panel.values.temperature
                label: qsTr("Temperature")
                explanation: qsTr("Lower is steadier, higher more inventive.")
                step: 0.05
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

                ThreadSpeeds {
                    Layout.topMargin: 4
                    speeds: panel.models.speeds
                }
            }

            NumberRow {
                setting: panel.settings.context
                label: qsTr("Context length")
                // The capacity changes with the model, and so brings the cost up to date.
                explanation: qsTr("Tokens that the model remembers. %1")
                             .arg(panel.models.capacity > 0 ? panel.models.costOf(pending) : "")
                step: 1
                doubling: true
                from: Math.min(512, to / 4)
                to: Math.min(setting.maximum, 131072)
            }

            NumberRow {
                setting: panel.values.replyLimit
                label: qsTr("Reply limit")
                explanation: qsTr("The most tokens in one reply. Auto allows %1, and ends one that repeats itself.")
                             .arg(setting.defaultText)
                placeholder: qsTr("Auto")
            }

            NumberRow {
                setting: panel.values.thinkingBudget
                label: qsTr("Thinking budget")
                explanation: qsTr("After this many tokens of thinking, the model must answer.")
                placeholder: qsTr("No limit")
            }

            TextRow {
                label: qsTr("System prompt")
                explanation: qsTr("The model reads it before the chat.")
                placeholder: qsTr("How should the model behave?")
                value: panel.values.systemPrompt
                onEdited: text => panel.values.systemPrompt = text
            }

            ChoiceRow {
                label: qsTr("Compute")
                explanation: panel.models.loaded
                             ? qsTr("Auto picks the fastest code. In use: %1").arg(panel.models.compute)
                             : qsTr("Auto picks the fastest code for this CPU.")
                options: [qsTr("Auto"), qsTr("OpenBLAS only")]
                current: panel.settings.blasOnly ? 1 : 0
                onChosen: index => panel.settings.blasOnly = index === 1
            }

            ChoiceRow {
                label: qsTr("Appearance")
                explanation: qsTr("System follows your desktop's choice.")
                options: [qsTr("System"), qsTr("Light"), qsTr("Dark")]
                current: panel.settings.appearance
                onChosen: index => panel.settings.appearance = index
            }

            NumberRow {
                setting: panel.settings.textSize
                label: qsTr("Text size")
                explanation: qsTr("In percent. Ctrl++ and Ctrl+− change it too.")
            }

            Rule {
                Layout.fillWidth: true
                Layout.topMargin: 4
            }

            ColumnLayout {
                spacing: 4

                PlainLabel {
                    text: qsTr("Sampling")
                    font.pixelSize: Theme.headingSize
                    font.weight: Font.DemiBold
                }

                Caption {
                    Layout.fillWidth: true
                    text: qsTr("Each follows the model until you change it.")
                }
            }

            SamplingRows {
                values: panel.values
            }

            PresetRows {
                settings: panel.settings
                values: panel.values
            }

            SpeedRows {
                settings: panel.settings.speed
                models: panel.models
                draftOffer: panel.draftOffer
            }

            HostRows {
                settings: panel.settings.hosts
                models: panel.models
            }

            ApiRows {
                api: panel.api
            }

            TemplateRows {
                visible: panel.models.loaded
                setting: panel.settings.chatTemplate
            }
        }
    }

    WheelScroller {
        id: scroller

        view: view
    }

    Rule {
        anchors.left: parent.left
        height: parent.height
    }
}
