import QtQuick
import QtQuick.Controls.Basic
import Parlor

ListView {
    id: list

    clip: true
    boundsBehavior: Flickable.StopAtBounds
    highlightMoveDuration: 0
    highlightResizeDuration: 0

    ScrollBar.vertical: ThinScrollBar {}

    WheelScroller {
        view: list
    }
}
