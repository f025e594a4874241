import QtQuick
import Parlor

Item {
    id: header

    required property rect area
    required property string language
    required property int firstBlock

    signal copyRequested

    // Code runs from left to right in any language.
    LayoutMirroring.enabled: false
    LayoutMirroring.childrenInherit: true
    x: area.x
    width: area.width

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
