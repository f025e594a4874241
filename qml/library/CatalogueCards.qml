pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Parlor

// The catalogue's entries that have a label, and any whose download has begun.
RepeatedLayout {
    id: cards

    required property Catalogue catalogue

    signal openRequested(string path)

    objectName: "catalogueCards"
    columns: parent.width > 520 ? 2 : 1
    spacing: 12
    model: catalogue

    delegate: CatalogueCard {
        Layout.fillWidth: true
        Layout.fillHeight: true
        Layout.preferredWidth: 1
        visible: label !== "" || phase !== Downloads.Absent
        catalogue: cards.catalogue
        onOpenRequested: cards.openRequested(path)
    }
}
