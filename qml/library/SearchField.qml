import QtQuick
import Parlor

LineField {
    readonly property int startPadding: icon.width + 16

    leftPadding: LayoutMirroring.enabled ? 9 : startPadding
    rightPadding: LayoutMirroring.enabled ? startPadding : 9
    Accessible.name: placeholderText

    Icon {
        id: icon

        anchors.left: parent.left
        anchors.leftMargin: 9
        anchors.verticalCenter: parent.verticalCenter
        name: "search"
    }
}
