import QtQuick
import QtQuick.Layouts
import Parlor

Item {
    id: bar

    required property ModelController models
    required property bool settingsOpen

    signal sidebarToggled
    signal openRequested
    signal catalogueRequested
    signal newChatRequested
    signal settingsToggled

    implicitHeight: 52

    RowLayout {
        anchors.fill: parent
        anchors.leftMargin: 10
        anchors.rightMargin: 10
        spacing: 4

        PushButton {
            flat: true
            iconName: "sidebar"
            hint: qsTr("Show or hide the chats (Ctrl+B)")
            onClicked: bar.sidebarToggled()
        }

        PushButton {
            id: modelButton

            Layout.maximumWidth: bar.width * 0.45
            flat: true
            label: bar.models.loaded ? bar.models.name : qsTr("Choose a model")
            iconName: "model"
            opensMenu: true
            font.weight: Font.DemiBold
            checked: menu.visible
            onClicked: menu.open()

            PopupMenu {
                id: menu

                y: modelButton.height + 4

                MenuAction {
                    text: qsTr("Open model…")
                    iconName: "folder"
                    keys: qsTr("Ctrl+O")
                    onTriggered: bar.openRequested()
                }

                MenuAction {
                    text: qsTr("Get a model…")
                    iconName: "download"
                    onTriggered: bar.catalogueRequested()
                }

                MenuAction {
                    text: qsTr("Unload")
                    iconName: "eject"
                    enabled: bar.models.loaded
                    onTriggered: bar.models.unload()
                }
            }
        }

        Caption {
            Layout.fillWidth: true
            Layout.leftMargin: 4
            text: bar.models.summary
            wrapMode: Text.NoWrap
            elide: Text.ElideRight
        }

        PushButton {
            flat: true
            label: qsTr("New chat")
            iconName: "plus"
            hint: qsTr("Ctrl+N")
            onClicked: bar.newChatRequested()
        }

        PushButton {
            flat: true
            label: qsTr("Settings")
            iconName: "sliders"
            hint: qsTr("Ctrl+,")
            checked: bar.settingsOpen
            onClicked: bar.settingsToggled()
        }
    }

    Rule {
        anchors.bottom: parent.bottom
        width: parent.width
    }
}
