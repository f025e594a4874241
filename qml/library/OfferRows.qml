pragma ComponentBehavior: Bound

import QtQuick
import Parlor

ScrollingList {
    id: list

    required property OfferList offers
    required property Speeds speeds
    property bool discardable: false

    signal openRequested(string path)
    signal discardRequested(int row)

    model: offers
    // Every row exists, so that Tab reaches each button.
    cacheBuffer: 4000

    delegate: OfferRow {
        width: list.width
        offers: list.offers
        speeds: list.speeds
        discardable: list.discardable
        onOpenRequested: list.openRequested(path)
        onDiscardRequested: list.discardRequested(index)
        onFocused: list.positionViewAtIndex(index, ListView.Contain)
    }
}
