import QtQuick
import QtQuick.Layouts
import Parlor

// A download that is offered where it would help, and not in the library.
ColumnLayout {
    id: row

    required property int index
    required property string name
    required property string size
    required property string warning
    required property string problem
    required property int phase
    required property OfferList offers
    required property string reason

    visible: phase !== Downloads.Finished
    spacing: 6

    Caption {
        objectName: row.objectName + "Reason"
        Layout.fillWidth: true
        text: row.problem || row.warning || row.reason
        color: row.problem ? Theme.danger : row.warning ? Theme.caution : Theme.muted
    }

    RowLayout {
        spacing: 12

        OfferButton {
            objectName: row.objectName + "Button"
            implicitHeight: Theme.scaled(28)
            offers: row.offers
            row: row.index
            phase: row.phase
            warned: row.warning !== ""
            Accessible.description: row.name
        }

        OfferProgress {
            downloads: row.offers.downloads
            phase: row.phase
            size: row.size
        }
    }
}
