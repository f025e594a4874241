import QtQuick
import QtQuick.Controls.Basic
import Parlor

// Controls that scroll by the wheel, and to whichever of them has the focus.
Flickable {
    id: form

    readonly property Item focused: Window.activeFocusItem

    clip: true
    boundsBehavior: Flickable.StopAtBounds

    onFocusedChanged: scroller.reveal(focused, 56)

    ScrollBar.vertical: ThinScrollBar {}

    WheelScroller {
        id: scroller

        view: form
    }
}
