import QtQuick
import Parlor

// A message that stays until it is dismissed. Its text can be selected, to search for or to report.
Rectangle {
    id: banner

    required property string text
    property bool problem: false

    signal dismissed

    visible: text !== ""
    // A longer text scrolls.
    implicitHeight: Math.max(Math.min(message.implicitHeight + 24, Math.round(Window.height / 4)), 40)
    radius: 10
    color: problem ? Theme.dangerSoft : Theme.accentSoft
    Accessible.role: Accessible.AlertMessage
    Accessible.name: text

    Icon {
        id: icon

        anchors.left: parent.left
        anchors.leftMargin: 14
        y: 12
        name: banner.problem ? "warning" : "info"
        color: banner.problem ? Theme.danger : Theme.accent
    }

    ScrollingPage {
        id: page

        anchors.left: icon.right
        anchors.leftMargin: 10
        anchors.right: dismiss.left
        y: 6
        height: parent.height - 12
        contentHeight: message.height + 12
        interactive: contentHeight > height
        focus: false
        activeFocusOnTab: interactive || activeFocus
        Accessible.name: banner.text

        SelectableText {
            id: message

            anchors.left: parent.left
            y: 6
            width: page.width - 12
            text: banner.text
            Accessible.role: Accessible.StaticText
            Accessible.name: text
        }
    }

    PushButton {
        id: dismiss

        anchors.right: parent.right
        anchors.rightMargin: 6
        y: 6
        implicitHeight: 28
        flat: true
        iconName: "close"
        hint: qsTr("Dismiss")
        onClicked: banner.dismissed()
    }

    FocusRing {
        visible: page.activeFocus && !message.activeFocus
    }
}
