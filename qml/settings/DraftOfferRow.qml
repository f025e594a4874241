import QtQuick
import QtQuick.Layouts
import Parlor

ColumnLayout {
    id: row

    required property int index
    required property string name
    required property string size
    required property string warning
    required property string problem
    required property int phase
    required property OfferList offers

    visible: phase !== Downloads.Finished
    spacing: 6

    Caption {
        objectName: "draftOffer"
        Layout.fillWidth: true
        text: row.problem || row.warning || qsTr("%1 can guess for this model, which often makes replies faster.").arg(row.name)
        color: row.problem ? Theme.danger : row.warning ? Theme.caution : Theme.muted
    }

    RowLayout {
        spacing: 12

        OfferButton {
            objectName: "draftOfferButton"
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
