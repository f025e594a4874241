import QtQuick
import QtQuick.Layouts
import Parlor

Card {
    id: card

    required property int index
    required property string name
    required property string label
    required property string summary
    required property string size
    required property string path
    required property int phase
    required property string warning

    required property Catalogue catalogue

    readonly property bool recommended: index === 0

    signal openRequested

    implicitHeight: column.implicitHeight + 32

    ColumnLayout {
        id: column

        anchors.fill: parent
        anchors.margins: 16
        spacing: 6

        Caption {
            text: card.label
            color: card.recommended ? Theme.accent : Theme.muted
            font.weight: Font.DemiBold
        }

        PlainLabel {
            Layout.fillWidth: true
            text: card.name
            font.pixelSize: Theme.headingSize
            font.weight: Font.DemiBold
            elide: Text.ElideRight
        }

        PlainLabel {
            Layout.fillWidth: true
            Layout.fillHeight: true
            text: card.warning || card.summary
            color: card.warning ? Theme.caution : Theme.muted
            wrapMode: Text.Wrap
            lineHeight: 1.15
        }

        RowLayout {
            Layout.topMargin: 6
            Layout.fillHeight: false
            spacing: 12

            OfferProgress {
                downloads: card.catalogue.downloads
                phase: card.phase
                size: card.size
            }

            OfferButton {
                objectName: "catalogueButton"
                offers: card.catalogue
                row: card.index
                phase: card.phase
                warned: card.warning !== ""
                recommended: card.recommended
                Accessible.description: card.name + " " + card.warning
                onOpenRequested: card.openRequested()
            }
        }
    }
}
