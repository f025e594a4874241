import QtQuick
import Parlor

// Asks whether a call may run. It never takes the keyboard, which may be in the middle of a message.
Card {
    id: card

    // A ToolUse.
    required property var call

    signal answered(int consent)

    implicitHeight: column.height + 24
    border.color: Theme.caution
    Accessible.role: Accessible.AlertMessage
    Accessible.name: question.text

    // A second click on the card before must not land on this one.
    Timer {
        id: settling

        interval: 500
        running: true
    }

    Column {
        id: column

        x: 12
        y: 12
        width: parent.width - 24
        spacing: 8

        PlainLabel {
            id: question

            objectName: "consentQuestion"
            width: parent.width
            // A tool's name has no percent sign, and a server's may.
            text: qsTr("Run %1, of the server “%2”, with these arguments?").arg(card.call.name).arg(card.call.server)
            font.weight: Font.DemiBold
            wrapMode: Text.Wrap
        }

        CodeBox {
            id: argumentsBox

            width: parent.width
            label: qsTr("Arguments")
            textName: "consentArguments"
            text: card.call.arguments
        }

        Caption {
            width: parent.width
            visible: argumentsBox.implicitHeight > argumentsBox.tallest
            text: qsTr("There are %L1 characters. Scroll to read them all.").arg(argumentsBox.text.length)
            color: Theme.caution
        }

        Flow {
            width: parent.width
            spacing: 8
            enabled: !settling.running

            PushButton {
                objectName: "allowOnce"
                highlighted: true
                label: qsTr("Run once")
                onClicked: card.answered(CallRunner.Once)
            }

            PushButton {
                objectName: "allowAlways"
                label: qsTr("Always for this tool")
                hint: qsTr("With any arguments, in any chat, until the tool or its server's command changes")
                onClicked: card.answered(CallRunner.Always)
            }

            PushButton {
                objectName: "deny"
                label: qsTr("Deny")
                onClicked: card.answered(CallRunner.Deny)
            }
        }
    }
}
