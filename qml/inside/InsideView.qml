pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Parlor

// Stands in for a reply: its tokens, on the colours of the model's doubt.
ColumnLayout {
    id: view

    required property Chat chat
    required property int row

    signal branchRequested(int token, int choice)
    // The keyboard has moved to this item.
    signal revealRequested(Item item)

    function takeFocus(): void {
        tokens.forceActiveFocus();
    }

    spacing: 8

    ReplyInspector {
        id: inspector

        chat: view.chat
        row: view.row
        target: tokens.textDocument
        doubts: Theme.doubts
        dictated: Theme.muted
    }

    RowLayout {
        visible: inspector.places > 0
        spacing: 4

        Caption {
            Layout.fillWidth: true
            Layout.maximumWidth: Math.ceil(implicitWidth)
            Layout.rightMargin: 2
            text: qsTr("Probability under")
            wrapMode: Text.NoWrap
            elide: Text.ElideRight
        }

        Row {
            spacing: 4

            Repeater {
                model: inspector.doubtLevels

                Rectangle {
                    id: level

                    required property int index
                    required property real modelData

                    implicitWidth: percent.implicitWidth + 10
                    implicitHeight: percent.implicitHeight + 4
                    radius: 4
                    color: Theme.doubts[index]

                    Caption {
                        id: percent

                        anchors.centerIn: parent
                        text: qsTr("%L1%").arg(Math.round(level.modelData * 100))
                        color: Theme.text
                    }
                }
            }
        }

        Item {
            Layout.fillWidth: true
        }

        PushButton {
            objectName: "showPrompt"
            implicitHeight: Theme.scaled(28)
            enabled: inspector.hasPrompt
            label: qsTr("Prompt")
            hint: qsTr("Show the exact text that the model received")
            onClicked: promptSheet.open()
        }
    }

    TokenText {
        id: tokens

        Layout.fillWidth: true
        Layout.topMargin: 4
        Layout.bottomMargin: 8
        inspector: inspector
        onBranchRequested: (token, choice) => view.branchRequested(token, choice)
        onRevealRequested: item => view.revealRequested(item)
    }

    RowLayout {
        visible: inspector.note !== ""
        spacing: 8

        Icon {
            name: "info"
            color: Theme.caution
        }

        PlainLabel {
            objectName: "insideNote"
            Layout.fillWidth: true
            text: inspector.note
            color: Theme.muted
            wrapMode: Text.Wrap
        }

        PushButton {
            objectName: "openItsModel"
            implicitHeight: Theme.scaled(28)
            visible: inspector.needsItsModel
            label: qsTr("Open that model")
            onClicked: inspector.openItsModel()
        }
    }

    PromptSheet {
        id: promptSheet

        inspector: inspector
        onClosed: view.takeFocus()
    }
}
