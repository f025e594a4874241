import QtQuick
import Parlor

Item {
    id: header

    required property string language
    required property bool coversCode

    signal copyRequested

    Rectangle {
        anchors.fill: parent
        visible: header.coversCode
        color: Theme.panel
        border.color: Theme.line
    }

    Caption {
        anchors.left: parent.left
        anchors.leftMargin: 14
        anchors.right: copy.left
        anchors.verticalCenter: parent.verticalCenter
        text: header.language || qsTr("text")
        wrapMode: Text.NoWrap
        elide: Text.ElideRight
    }

    PushButton {
        id: copy

        objectName: "copyCode"
        anchors.right: parent.right
        anchors.rightMargin: 4
        anchors.verticalCenter: parent.verticalCenter
        implicitHeight: 26
        flat: true
        iconName: copied.running ? "check" : "copy"
        hint: copied.running ? qsTr("Copied") : qsTr("Copy code")

        onClicked: {
            header.copyRequested();
            copied.restart();
        }

        Timer {
            id: copied

            interval: 1500
        }
    }

    Rectangle {
        anchors.bottom: parent.bottom
        width: parent.width
        height: 1
        color: Theme.line
    }
}
