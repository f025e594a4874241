import QtQuick
import QtQuick.Layouts
import Parlor

// A message that stays until it is dismissed. Its text can be selected, to search for or to report.
Rectangle {
    id: banner

    required property string text
    property bool problem: false

    signal dismissed

    visible: text !== ""
    implicitHeight: Math.min(Math.max(message.implicitHeight + 24, 40), 160)
    radius: 10
    color: problem ? Theme.dangerSoft : Theme.accentSoft
    clip: true
    Accessible.role: Accessible.AlertMessage
    Accessible.name: text

    RowLayout {
        anchors.left: parent.left
        anchors.leftMargin: 14
        width: parent.width - 20
        spacing: 10

        Icon {
            Layout.alignment: Qt.AlignTop
            Layout.topMargin: 12
            name: banner.problem ? "warning" : "info"
            color: banner.problem ? Theme.danger : Theme.accent
        }

        SelectableText {
            id: message

            Layout.fillWidth: true
            Layout.alignment: Qt.AlignTop
            Layout.topMargin: 12
            text: banner.text
            Accessible.role: Accessible.StaticText
            Accessible.name: text
        }

        PushButton {
            Layout.alignment: Qt.AlignTop
            Layout.topMargin: 6
            implicitHeight: 28
            flat: true
            iconName: "close"
            hint: qsTr("Dismiss")
            onClicked: banner.dismissed()
        }
    }
}
