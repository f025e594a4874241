import QtQuick
import QtQuick.Controls.Basic
import QtQuick.Layouts
import Parlor

Rectangle {
    id: panel

    required property Settings settings
    required property ModelController models

    readonly property Item focused: Window.activeFocusItem

    function takeFocus(): void {
        temperature.takeFocus();
        view.contentY = 0;
    }

    function reveal(item: Item): void {
        let ancestor = item;
        while (ancestor && ancestor !== column)
            ancestor = ancestor.parent;
        if (!ancestor)
            return;
        const top = item.mapToItem(view, 0, 0).y;
        scroller.scrollBy(Math.min(top - 40, 0) + Math.max(top + 100 - view.height, 0));
    }

    component Name: PlainLabel {
        font.weight: Font.Medium
    }

    color: Theme.panel

    onFocusedChanged: reveal(focused)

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

                setting: panel.settings.temperature
                label: qsTr("Temperature")
                explanation: qsTr("Lower is steadier, higher more inventive.")
                step: 0.05
            }

            NumberRow {
                setting: panel.settings.threads
                label: qsTr("Threads")
                explanation: qsTr("One for each physical core is usually fastest.")
                step: 1
                to: Math.min(Math.max(panel.settings.cores, 2), setting.maximum)
            }

            NumberRow {
                setting: panel.settings.context
                label: qsTr("Context length")
                explanation: panel.models.loaded
                             ? qsTr("Tokens that the model remembers. %1 when full.").arg(panel.models.cacheSize)
                             : qsTr("Tokens that the model remembers.")
                step: 1
                doubling: true
                from: Math.min(512, to / 4)
                to: Math.min(setting.maximum, 131072)
            }

            NumberRow {
                setting: panel.settings.replyLimit
                label: qsTr("Reply limit")
                explanation: qsTr("The most tokens in one reply.")
            }

            TextRow {
                label: qsTr("System prompt")
                placeholder: qsTr("How should the model behave?")
                value: panel.settings.systemPrompt
                onEdited: text => panel.settings.systemPrompt = text
            }

            ColumnLayout {
                spacing: 8

                Name {
                    text: qsTr("Compute")
                }

                Segmented {
                    Layout.fillWidth: true
                    options: [qsTr("Auto"), qsTr("OpenBLAS only")]
                    current: panel.settings.blasOnly ? 1 : 0
                    onChosen: index => panel.settings.blasOnly = index === 1
                }

                Caption {
                    Layout.fillWidth: true
                    text: panel.models.loaded ? qsTr("In use: %1").arg(panel.models.compute)
                                              : qsTr("Auto picks the fastest code for this CPU.")
                }
            }

            ColumnLayout {
                spacing: 8

                Name {
                    text: qsTr("Appearance")
                }

                Segmented {
                    Layout.fillWidth: true
                    options: [qsTr("System"), qsTr("Light"), qsTr("Dark")]
                    current: panel.settings.appearance
                    onChosen: index => panel.settings.appearance = index
                }
            }

            Rule {
                Layout.fillWidth: true
                Layout.topMargin: 4
            }

            ColumnLayout {
                spacing: 4

                Name {
                    text: qsTr("Sampling")
                    font.pixelSize: Theme.readingSize
                    font.weight: Font.DemiBold
                }

                Caption {
                    Layout.fillWidth: true
                    text: qsTr("Each follows the model until you change it.")
                }
            }

            SamplingRows {
                settings: panel.settings
            }

            PresetRows {
                settings: panel.settings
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
        height: parent.height
    }
}
