pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Controls.Basic
import QtQuick.Layouts
import Parlor

Sheet {
    id: sheet

    required property ReplyInspector inspector

    title: qsTr("The prompt that the model received")
    width: Math.min(Theme.readingWidth + 40, parent.width - 48)
    height: Math.min(implicitHeight, parent.height - 48)

    onAboutToShow: {
        parts.model = inspector.promptParts();
        copy.source = inspector.prompt();
    }

    ColumnLayout {
        anchors.fill: parent
        spacing: 10

        Card {
            Layout.fillWidth: true
            Layout.fillHeight: true
            implicitHeight: Theme.scaled(400)
            radius: Theme.radius
            color: Theme.panel

            ListView {
                id: parts

                anchors.fill: parent
                anchors.margins: 4
                anchors.topMargin: 10
                clip: true
                focus: true
                activeFocusOnTab: true
                boundsBehavior: Flickable.StopAtBounds
                Accessible.role: Accessible.Pane
                Accessible.name: sheet.title
                Keys.onPressed: event => event.accepted = scroller.scrollByKey(event.key)

                delegate: SelectableText {
                    required property string modelData

                    objectName: "promptText"
                    width: parts.width
                    leftPadding: 8
                    rightPadding: 12
                    text: modelData
                    font.family: "DejaVu Sans Mono"
                    Accessible.role: Accessible.StaticText
                    Accessible.name: text
                }

                ScrollBar.vertical: ThinScrollBar {}
            }

            WheelScroller {
                id: scroller

                view: parts
            }
        }

        RowLayout {
            Caption {
                Layout.fillWidth: true
                text: qsTr("Control tokens are spelt out. After a branch or Continue, it ends with the reply's start.")
            }

            CopyButton {
                id: copy

                objectName: "copyPrompt"
                source: ""
            }
        }
    }
}
