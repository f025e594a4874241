pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Controls.Basic
import QtQuick.Layouts
import Parlor

// The likeliest tokens at one place of a reply. It never takes the keyboard, which stays with the text.
Popup {
    id: popup

    required property bool needsItsModel

    property var choices: []
    property int current: 0
    property bool above: false

    readonly property bool canBranch: choices.length > 0 && !needsItsModel
    readonly property bool pointedAt: hover.hovered
    readonly property string spoken: choices[current] ? describe(choices[current]) : footnote.text

    signal chosen(int choice)

    function show(shown: var): void {
        choices = shown;
        current = Math.max(shown.findIndex(choice => choice.chosen), 0);
        // Where there is no room below, Qt would slide it over the token.
        above = parent.Window.height - parent.mapToItem(null, 0, parent.height).y < Theme.scaled(220);
    }

    function step(direction: int): void {
        current = Math.max(0, Math.min(current + direction, choices.length - 1));
    }

    function percent(probability: real): string {
        return probability < 0.001 ? qsTr("< %L1%").arg(0.1)
                                   : qsTr("%1%").arg((100 * probability).toLocaleString(Qt.locale(), "f", 1));
    }

    function describe(choice: var): string {
        return qsTr("%1, %2").arg(percent(choice.probability)).arg(choice.label);
    }

    x: -12
    y: above ? -height : parent.height
    width: Theme.scaled(248)
    padding: 5
    margins: 8
    closePolicy: Popup.CloseOnPressOutside

    background: Card {
        radius: 10
    }

    Column {
        HoverHandler {
            id: hover

            margin: popup.padding
        }

        Repeater {
            model: popup.choices

            AbstractButton {
                id: option

                required property int index
                required property var modelData

                objectName: "alternative"
                width: popup.availableWidth
                height: Theme.scaled(28)
                horizontalPadding: 8
                focusPolicy: Qt.NoFocus
                hoverEnabled: true
                Accessible.name: popup.describe(modelData)
                onClicked: popup.chosen(index)
                onHoveredChanged: {
                    if (hovered)
                        popup.current = index;
                }

                contentItem: RowLayout {
                    spacing: 8

                    PlainLabel {
                        Layout.fillWidth: true
                        text: option.modelData.label
                        font.weight: option.modelData.chosen ? Font.DemiBold : Font.Normal
                        elide: Text.ElideRight
                        Accessible.ignored: true
                    }

                    Icon {
                        visible: option.modelData.chosen
                        name: "check"
                        size: 14
                        color: Theme.accent
                    }

                    Meter {
                        implicitWidth: 48
                        implicitHeight: 4
                        value: option.modelData.probability
                        Accessible.ignored: true
                    }

                    Caption {
                        Layout.preferredWidth: Theme.scaled(46)
                        text: popup.percent(option.modelData.probability)
                        horizontalAlignment: Text.AlignRight
                        wrapMode: Text.NoWrap
                        Accessible.ignored: true
                    }
                }

                background: Rectangle {
                    visible: popup.current === option.index
                    radius: 6
                    color: Theme.hover
                }
            }
        }

        Caption {
            id: footnote

            width: popup.availableWidth
            padding: 8
            topPadding: 5
            bottomPadding: 4
            text: popup.choices.length === 0 ? qsTr("Parlor wrote this, to end the thinking.")
                                             : popup.needsItsModel ? qsTr("Open the reply's model to branch from here.")
                                                                   : qsTr("Choose one to branch from here.")
        }
    }
}
