import QtQuick
import QtQuick.Layouts
import Parlor

Item {
    id: bar

    required property ModelController models
    required property Chat chat
    required property bool settingsOpen

    signal sidebarToggled
    signal libraryRequested
    signal newChatRequested
    signal temporaryToggled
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
            objectName: "modelButton"
            Layout.maximumWidth: bar.width * 0.45
            flat: true
            label: bar.models.loaded ? bar.models.name : qsTr("Choose a model")
            iconName: "model"
            opensMenu: true
            font.weight: Font.DemiBold
            hint: qsTr("Switch or get a model (Ctrl+O)")
            onClicked: bar.libraryRequested()
        }

        Caption {
            Layout.fillWidth: true
            Layout.leftMargin: 4
            text: bar.models.summary
            wrapMode: Text.NoWrap
            elide: Text.ElideRight
        }

        PushButton {
            objectName: "temporary"
            flat: true
            // One that is out of view must not be forgotten.
            label: bar.width < Theme.scaled(660) ? ""
                 : bar.chat.temporary ? qsTr("Temporary") : bar.chat.hasTemporary ? qsTr("Return") : ""
            iconName: "temporary"
            checked: bar.chat.temporary
            hint: bar.chat.hasTemporary ? qsTr("To the temporary chat, or away from it (Ctrl+Shift+N)")
                                        : qsTr("Temporary chat, which is never saved (Ctrl+Shift+N)")
            onClicked: bar.temporaryToggled()

            Shortcut {
                sequence: "Ctrl+Shift+N"
                onActivated: bar.temporaryToggled()
            }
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
            hint: qsTr("Temperature, system prompt and more (Ctrl+,)")
            checked: bar.settingsOpen
            onClicked: bar.settingsToggled()
        }
    }

    Rule {
        anchors.bottom: parent.bottom
        width: parent.width
    }
}
