import QtQuick

// What is in sight of an item, in its own coordinates, within the nearest view that scrolls it up and down.
QtObject {
    required property Item target

    readonly property Flickable view: {
        for (let item = target; item; item = item.parent) {
            const candidate = item as Flickable;
            if (candidate && candidate.contentHeight > candidate.height)
                return candidate;
        }
        return null;
    }

    // Summed by hand, since a binding would not follow mapToItem.
    readonly property real top: {
        let sum = 0;
        for (let item = target; view && item && item !== view; item = item.parent)
            sum -= item.y;
        return view ? sum : -Infinity;
    }
    readonly property real bottom: view ? top + view.height : Infinity
}
