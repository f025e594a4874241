import QtQuick
import QtQuick.Layouts
import Parlor

// Holds back a message that is larger than the context.
Card {
    id: warning

    required property Draft draft

    signal answered

    visible: draft.warning !== ""
    implicitHeight: row.implicitHeight + 20
    border.color: Theme.caution
    Accessible.role: Accessible.AlertMessage
    Accessible.name: draft.warning

    RowLayout {
        id: row

        anchors.verticalCenter: parent.verticalCenter
        anchors.left: parent.left
        anchors.leftMargin: 14
        width: parent.width - 20
        spacing: 10

        Icon {
            name: "warning"
            color: Theme.caution
        }

        PlainLabel {
            objectName: "sizeWarning"
            Layout.fillWidth: true
            text: warning.draft.warning
            wrapMode: Text.Wrap
        }

        PushButton {
            objectName: "sendAnyway"
            label: qsTr("Send anyway")
            onClicked: {
                warning.answered();
                warning.draft.sendAnyway();
            }
        }

        PushButton {
            flat: true
            iconName: "close"
            hint: qsTr("Dismiss")
            onClicked: {
                warning.answered();
                warning.draft.holdBack();
            }
        }
    }
}
