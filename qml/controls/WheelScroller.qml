import QtQuick

// Scrolls by the wheel in plain steps. Flickable's own glide is slow, and draws many frames.
Item {
    id: scroller

    required property Flickable view

    signal scrolled

    function scrollBy(distance: real): void {
        const top = view.originY;
        const bottom = Math.max(top, top + view.contentHeight - view.height);
        view.contentY = Math.max(top, Math.min(bottom, view.contentY + distance));
        scrolled();
    }

    parent: view
    anchors.fill: parent

    WheelHandler {
        acceptedDevices: PointerDevice.Mouse | PointerDevice.TouchPad
        onWheel: event => scroller.scrollBy(-(event.pixelDelta.y || event.angleDelta.y * 0.6))
    }
}
