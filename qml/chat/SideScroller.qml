import QtQuick
import QtQuick.Controls.Basic
import Parlor

// Scrolls sideways what is too wide for a message. Dragging is left to the selection, and the upright wheel to
// the chat.
Flickable {
    id: scroller

    // Keeps the bar clear of round corners.
    property real barInset: 0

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
    Keys.onPressed: event => {
        event.accepted = contentWidth > width && !(event.modifiers & ~Qt.KeypadModifier)
                && (event.key === Qt.Key_Left || event.key === Qt.Key_Right);
        if (event.accepted)
            scrollTo(contentX + (event.key === Qt.Key_Left ? -60 : 60));
    }

    ScrollBar.horizontal: ThinScrollBar {
        objectName: "sideScrollBar"
        height: 12
        leftPadding: scroller.barInset
        rightPadding: scroller.barInset
    }

    Item {
        parent: scroller
        anchors.fill: parent

        MouseArea {
            anchors.fill: parent
            acceptedButtons: Qt.NoButton
            cursorShape: undefined
            onWheel: wheel => {
                const across = wheel.pixelDelta.x || wheel.angleDelta.x * 0.6;
                const down = wheel.pixelDelta.y || wheel.angleDelta.y * 0.6;
                const isSideways = Math.abs(across) > Math.abs(down);
                wheel.accepted = scroller.contentWidth > scroller.width
                        && (isSideways || (wheel.modifiers & Qt.ShiftModifier) !== 0);
                if (wheel.accepted)
                    scroller.scrollTo(scroller.contentX - (isSideways ? across : down));
            }
        }

        FocusRing {
            anchors.margins: 0
            visible: scroller.activeFocus
        }
    }
}
