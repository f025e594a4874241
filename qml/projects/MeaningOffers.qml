pragma ComponentBehavior: Bound

import QtQuick
import Parlor

// The small models that search by meaning, each a click away.
RepeatedLayout {
    id: list

    required property OfferList offers
    property bool showsAll: true

    model: offers
    columns: showsAll ? 2 : 1
    spacing: 12

    delegate: OfferLine {
        required property string summary

        objectName: "embedderOffer"
        visible: phase !== Downloads.Finished && (list.showsAll || index === 0)
        offers: list.offers
        reason: list.showsAll ? qsTr("%1 (%2)").arg(name).arg(summary)
                              : qsTr("Passages are found by their words alone. %1 (%2) also finds them by meaning.")
                                .arg(name).arg(summary)
    }
}
