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

    // Returns whether the key is one that scrolls.
    function scrollByKey(key: int): bool {
        const distances = {
            [Qt.Key_Up]: -40,
            [Qt.Key_Down]: 40,
            [Qt.Key_PageUp]: -0.85 * view.height,
            [Qt.Key_PageDown]: 0.85 * view.height,
            [Qt.Key_Home]: -view.contentHeight,
            [Qt.Key_End]: view.contentHeight
        };
        if (key in distances)
            scrollBy(distances[key]);
        return key in distances;
    }

    // Brings an item into sight, if it is in the view: as much of it as fits.
    function reveal(item: Item, margin: real): void {
        let ancestor = item;
        while (ancestor && ancestor !== view.contentItem)
            ancestor = ancestor.parent;
        if (!ancestor)
            return;
        const top = item.mapToItem(view, 0, 0).y - margin;
        const below = top + item.height + 2 * margin - view.height;
        if (top < 0 !== below > 0)
            scrollBy(top < 0 ? Math.max(top, below) : Math.min(top, below));
    }

    parent: view
    anchors.fill: parent

    // Not a WheelHandler, which could not leave Shift+wheel and a sideways swipe to a wide table beneath it.
    MouseArea {
        anchors.fill: parent
        acceptedButtons: Qt.NoButton
        cursorShape: undefined
        onWheel: wheel => {
            const across = wheel.pixelDelta.x || wheel.angleDelta.x * 0.6;
            const down = wheel.pixelDelta.y || wheel.angleDelta.y * 0.6;
            wheel.accepted = Math.abs(across) <= Math.abs(down) && !(down && wheel.modifiers & Qt.ShiftModifier);
            if (wheel.accepted && down)
                scroller.scrollBy(-down);
        }
    }
}
