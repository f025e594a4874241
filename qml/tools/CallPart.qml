// qmllint disable unqualified

import QtQuick
import QtQuick.Layouts
import Parlor

// A call of a tool and its result, folded, or the question of consent to it.
Column {
    id: part

    // A ToolUse.
    required property var call

    readonly property bool asking: call.state === "asking"
    readonly property bool failed: call.state === "failed"
    // An error is shown unasked.
    property bool open: failed

    signal answered(int consent)

    spacing: 4
    bottomPadding: 4

    RowLayout {
        width: parent.width
        visible: !part.asking
        spacing: 8

        PushButton {
            objectName: "callFold"
            Layout.leftMargin: -10
            Layout.maximumWidth: part.width / 2
            implicitHeight: Theme.scaled(28)
            flat: true
            iconName: "tool"
            opensMenu: true
            label: part.call.name
            hint: part.call.server ? qsTr("A tool of %1").arg(part.call.server) : qsTr("A tool that is built in")
            onClicked: part.open = !part.open
        }

        Caption {
            objectName: "callOutcome"
            Layout.fillWidth: true
            text: part.call.outcome || (part.open ? "" : part.call.arguments.slice(0, 200).replace(/\s+/g, " "))
            color: part.failed ? Theme.danger : Theme.muted
            wrapMode: Text.NoWrap
            elide: Text.ElideRight
        }

        Meter {
            implicitWidth: Theme.scaled(80)
            visible: part.call.state === "running" && part.call.progress >= 0
            value: Math.max(part.call.progress, 0)
            Accessible.name: qsTr("The tool's progress")
        }
    }

    OnDemand {
        width: parent.width
        active: part.asking

        sourceComponent: ConsentCard {
            call: part.call
            onAnswered: consent => part.answered(consent)
        }
    }

    OnDemand {
        width: parent.width
        active: part.open && !part.asking

        sourceComponent: Column {
            spacing: 4

            CodeBox {
                width: parent.width
                label: qsTr("Arguments")
                textName: "callArguments"
                text: part.call.arguments
            }

            Caption {
                width: parent.width
                visible: part.call.result !== ""
                text: qsTr("Result")
            }

            CodeBox {
                width: parent.width
                visible: text !== ""
                color: part.failed ? Theme.dangerSoft : Theme.background
                label: qsTr("Result")
                textName: "callResult"
                text: part.call.result
            }
        }
    }

    OnDemand {
        width: parent.width
        active: part.call.pictures.length > 0

        sourceComponent: AttachmentChips {
            attachments: part.call.pictures
            cited: true
        }
    }
}
