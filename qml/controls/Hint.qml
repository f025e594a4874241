import QtQuick
import QtQuick.Controls.Basic
import Parlor

ToolTip {
    id: hint

    delay: 600
    horizontalPadding: 8
    verticalPadding: 5
    closePolicy: Popup.CloseOnPressOutsideParent

    contentItem: Caption {
        text: hint.text
        color: Theme.background
    }

    background: Rectangle {
        radius: 6
        color: Theme.text
    }
}
