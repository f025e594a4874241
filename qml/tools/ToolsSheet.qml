pragma ComponentBehavior: Bound

import QtQuick
import Parlor

// Chooses the tools of the chat in view.
Sheet {
    id: sheet

    required property ToolChoice choice

    // Counting their tokens is not free.
    readonly property var options: visible ? choice.options : []
    readonly property string caution: visible ? choice.caution : ""

    signal serversRequested

    title: qsTr("Tools for this chat")
    width: Math.min(Theme.scaled(500), roomAcross)
    height: Math.min(Theme.scaled(420), roomDown)

    onAboutToShow: choice.refresh()

    ScrollingForm {
        id: view

        width: parent.width
        anchors.top: parent.top
        anchors.bottom: servers.top
        anchors.bottomMargin: 10
        contentHeight: column.height

        Column {
            id: column

            width: view.width

            // By their number, so that a change keeps the rows and the focus.
            Repeater {
                model: sheet.options.length

                ToolOption {
                    required property int index

                    width: column.width
                    option: sheet.options[index] ?? { name: "", description: "", cost: "", chosen: false, failed: false }
                    onClicked: sheet.choice.choose(option.key, !option.chosen)
                }
            }
        }
    }

    Caption {
        anchors.left: parent.left
        anchors.right: servers.left
        anchors.rightMargin: 12
        anchors.verticalCenter: servers.verticalCenter
        text: sheet.caution || qsTr("Their tokens take room in the context. A server's tool runs only with your consent.")
        color: sheet.caution ? Theme.danger : Theme.muted
    }

    PushButton {
        id: servers

        objectName: "toolServers"
        anchors.right: parent.right
        anchors.bottom: parent.bottom
        label: qsTr("Servers…")
        onClicked: {
            sheet.close();
            sheet.serversRequested();
        }
    }
}
