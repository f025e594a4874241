import QtQuick
import QtQuick.Controls.Basic
import Parlor

// Scrolls sideways what is too wide for a message. Dragging is left to the selection, and the upright wheel to
// the chat.
Flickable {
    id: scroller

    function scrollTo(left: real): void {
        contentX = Math.round(Math.max(0, Math.min(contentWidth - width, left)));
    }

    function reveal(area: rect): void {
        scrollTo(Math.min(area.x - 24, Math.max(contentX, area.x + area.width + 24 - width)));
    }

    // Tables and formulas run from left to right in any language.
    LayoutMirroring.enabled: false
    LayoutMirroring.childrenInherit: true
    contentHeight: height
    interactive: false
    clip: contentWidth > width

    onWidthChanged: scrollTo(contentX)
    onContentWidthChanged: scrollTo(contentX)
    Keys.onLeftPressed: scrollTo(contentX - 60)
    Keys.onRightPressed: scrollTo(contentX + 60)

    ScrollBar.horizontal: ThinScrollBar {
        objectName: "sideScrollBar"
        height: 12
        leftPadding: 0
        rightPadding: 0
    }

    Item {
        parent: scroller
        anchors.fill: parent

        WheelHandler {
            orientation: Qt.Horizontal
            acceptedDevices: PointerDevice.Mouse | PointerDevice.TouchPad
            onWheel: event => scroller.scrollTo(scroller.contentX - (event.pixelDelta.x || event.angleDelta.x * 0.6))
        }

        FocusRing {
            anchors.margins: 0
            visible: scroller.activeFocus
        }
    }
}
