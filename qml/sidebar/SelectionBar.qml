import QtQuick
import QtQuick.Layouts
import Parlor

Card {
    id: bar

    required property ChatList chats

    signal menuRequested(Item beside)

    component Tool: PushButton {
        implicitHeight: Theme.scaled(26)
        flat: true
    }

    implicitHeight: Theme.controlHeight + 8
    visible: chats.selectedCount > 0
    radius: 10
    color: Theme.accentSoft
    border.width: 0

    RowLayout {
        anchors.fill: parent
        anchors.leftMargin: 2
        anchors.rightMargin: 2
        spacing: 0

        Tool {
            objectName: "clearSelection"
            iconName: "close"
            hint: qsTr("Select none (Esc)")
            onClicked: bar.chats.clearSelection()
        }

        Caption {
            objectName: "selectedCount"
            Layout.fillWidth: true
            text: qsTr("%L1 selected").arg(bar.chats.selectedCount)
            color: Theme.text
            wrapMode: Text.NoWrap
            elide: Text.ElideRight
        }

        Tool {
            objectName: "archiveSelected"
            iconName: "archive"
            hint: bar.chats.showsArchive ? qsTr("Unarchive") : qsTr("Archive")
            onClicked: bar.chats.setArchived(-1, !bar.chats.showsArchive)
        }

        Tool {
            objectName: "deleteSelected"
            iconName: "trash"
            hint: qsTr("Delete")
            onClicked: bar.chats.remove(-1)
        }

        Tool {
            id: more

            objectName: "selectionMenu"
            iconName: "more"
            hint: qsTr("Pin, or move to a project")
            onClicked: bar.menuRequested(more)
        }
    }
}
