pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Parlor

SettingsPage {
    id: page

    required property ToolSettings tools

    readonly property var servers: tools.servers
    readonly property int count: servers.length

    scope: qsTr("For the whole app. Each chat chooses which of these MCP servers it may use.")

    Component.onCompleted: tools.reload()
    onCountChanged: refusal.text = ""

    PlainLabel {
        Layout.fillWidth: true
        visible: text !== ""
        text: page.tools.problem
        color: Theme.danger
        wrapMode: Text.Wrap
    }

    Column {
        id: cards

        Layout.fillWidth: true
        visible: page.servers.length > 0
        spacing: 10

        // By their number, so that a line of a log keeps the cards as they are.
        Repeater {
            model: page.servers.length

            ServerCard {
                required property int index

                width: cards.width
                tools: page.tools
                server: page.servers[index]
                        ?? { name: "", launch: "", state: "", problem: "", log: "", active: false, tools: [], allowed: [] }
            }
        }
    }

    ColumnLayout {
        spacing: 6

        PlainLabel {
            text: qsTr("Add a server")
            font.weight: Font.Medium
        }

        Caption {
            Layout.fillWidth: true
            text: qsTr("Paste the JSON from its README. A server is a program that can do whatever you can, so add only one that you trust.")
        }

        TextBox {
            id: snippet

            objectName: "serverSnippet"
            Layout.fillWidth: true
            Layout.minimumHeight: Theme.scaled(96)
            font.family: "DejaVu Sans Mono"
            font.pixelSize: Theme.smallSize
            placeholderText: '{"mcpServers": {\n  "time": {"command": "uvx", "args": ["mcp-server-time"]}\n}}'
            Accessible.name: qsTr("A server's JSON")
            onTextChanged: refusal.text = ""

            background: Card {
                radius: Theme.radius - 1
                border.color: refusal.visible ? Theme.danger : snippet.activeFocus ? Theme.accent : Theme.outline
            }
        }

        Caption {
            id: refusal

            objectName: "serverRefusal"
            Layout.fillWidth: true
            visible: text !== ""
            color: Theme.danger
        }

        RowLayout {
            Caption {
                Layout.fillWidth: true
                text: qsTr("To change one, edit %1").arg(page.tools.file)
                wrapMode: Text.NoWrap
                elide: Text.ElideMiddle
            }

            PushButton {
                objectName: "addServer"
                enabled: snippet.text.trim() !== ""
                highlighted: true
                label: qsTr("Add")
                onClicked: {
                    refusal.text = page.tools.add(snippet.text);
                    if (refusal.text === "")
                        snippet.clear();
                }
            }
        }
    }
}
