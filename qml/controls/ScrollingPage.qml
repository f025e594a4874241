import QtQuick
import QtQuick.Controls.Basic
import Parlor

// Something to read that scrolls by the wheel and by the keys.
Flickable {
    id: page

    clip: true
    focus: true
    boundsBehavior: Flickable.StopAtBounds
    Accessible.role: Accessible.Pane

    Keys.onPressed: event => event.accepted = scroller.scrollByKey(event.key)

    ScrollBar.vertical: ThinScrollBar {}

    WheelScroller {
        id: scroller

        view: page
    }
}
