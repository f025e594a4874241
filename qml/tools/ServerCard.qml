pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Parlor

// One MCP server: its state, its tools and its log.
Card {
    id: card

    required property ToolSettings tools
    // One of ToolSettings.servers.
    required property var server

    readonly property string name: server.name
    property bool showsTools: false
    property bool showsLog: false

    component Small: PushButton {
        implicitHeight: Theme.scaled(28)
    }

    implicitHeight: column.height + 20

    // The card now stands for another server.
    onNameChanged: remove.armed = false

    Column {
        id: column

        x: 12
        y: 10
        width: parent.width - 24
        spacing: 6

        RowLayout {
            width: parent.width

            PlainLabel {
                Layout.fillWidth: true
                text: card.name
                font.weight: Font.DemiBold
                elide: Text.ElideRight
            }

            Caption {
                objectName: "serverState"
                text: card.server.state
                color: card.server.problem ? Theme.danger : card.server.active ? Theme.accent : Theme.muted
            }

            Small {
                objectName: "startServer"
                label: card.server.active ? qsTr("Stop") : qsTr("Start")
                onClicked: card.server.active ? card.tools.stop(card.name) : card.tools.start(card.name)
            }

            Small {
                id: remove

                // Its keys would go with it.
                property bool armed: false

                objectName: "removeServer"
                flat: !armed
                iconName: "trash"
                label: armed ? qsTr("Remove it") : ""
                hint: qsTr("Remove this server")
                onClicked: {
                    armed = !armed;
                    if (!armed)
                        card.tools.remove(card.name);
                }
            }
        }

        Caption {
            width: parent.width
            text: card.server.launch
            font.family: "DejaVu Sans Mono"
        }

        Caption {
            objectName: "serverProblem"
            width: parent.width
            visible: text !== ""
            text: card.server.problem
            color: Theme.danger
        }

        Repeater {
            model: card.server.allowed.length

            RowLayout {
                id: consent

                required property int index

                readonly property string tool: card.server.allowed[index] ?? ""

                width: column.width

                Caption {
                    Layout.fillWidth: true
                    text: qsTr("%1 runs without asking.").arg(consent.tool)
                    color: Theme.text
                }

                Small {
                    objectName: "withdrawConsent"
                    label: qsTr("Ask again")
                    onClicked: card.tools.withdrawConsent(card.name, consent.tool)
                }
            }
        }

        Row {
            anchors.left: parent.left
            anchors.leftMargin: -10
            visible: card.server.tools.length > 0 || card.server.log !== ""

            Small {
                objectName: "showServerTools"
                visible: card.server.tools.length > 0
                flat: true
                opensMenu: true
                checked: card.showsTools
                label: card.server.tools.length === 1 ? qsTr("1 tool") : qsTr("%L1 tools").arg(card.server.tools.length)
                onClicked: card.showsTools = !card.showsTools
            }

            Small {
                objectName: "showServerLog"
                visible: card.server.log !== ""
                flat: true
                opensMenu: true
                checked: card.showsLog
                label: qsTr("Log")
                onClicked: card.showsLog = !card.showsLog
            }
        }

        Repeater {
            model: card.showsTools ? card.server.tools.length : 0

            Column {
                id: row

                required property int index

                readonly property var tool: card.server.tools[index] ?? { name: "", description: "" }

                width: column.width

                PlainLabel {
                    objectName: "serverTool"
                    width: parent.width
                    text: row.tool.name
                    font.weight: Font.Medium
                    elide: Text.ElideRight
                }

                Caption {
                    width: parent.width
                    text: row.tool.description
                }
            }
        }

        CodeBox {
            width: parent.width
            visible: card.showsLog
            label: qsTr("Log")
            textName: "serverLog"
            text: card.showsLog ? card.server.log : ""
        }
    }
}
