import QtQuick
import QtQuick.Layouts
import Parlor

Item {
    id: row

    required property int index
    required property string name
    required property string label
    required property string summary
    required property string size
    required property string warning
    required property string problem
    required property int phase
    required property string path
    required property real activeBytes

    required property Speeds speeds
    required property OfferList offers
    property bool discardable: false

    signal openRequested
    signal discardRequested
    signal focused

    objectName: "offer"
    implicitHeight: Math.max(layout.implicitHeight + 20, 54)

    RowLayout {
        id: layout

        anchors.fill: parent
        anchors.leftMargin: 12
        anchors.rightMargin: 12
        spacing: 12

        ColumnLayout {
            spacing: 3

            RowLayout {
                spacing: 8

                PlainLabel {
                    Layout.fillWidth: true
                    Layout.maximumWidth: Math.ceil(implicitWidth)
                    text: row.name
                    font.weight: Font.DemiBold
                    elide: Text.ElideMiddle
                }

                Caption {
                    Layout.fillWidth: true
                    text: row.label
                    color: row.index === 0 ? Theme.accent : Theme.muted
                    font.weight: Font.DemiBold
                    wrapMode: Text.NoWrap
                }

                ExpectedSpeed {
                    speeds: row.speeds
                    path: row.path
                    activeBytes: row.warning === "" ? row.activeBytes : 0
                }
            }

            Caption {
                objectName: "offerNote"
                Layout.fillWidth: true
                visible: text !== ""
                text: row.problem || row.warning || row.summary
                color: row.problem ? Theme.danger : row.warning ? Theme.caution : Theme.muted
            }
        }

        OfferProgress {
            Layout.fillWidth: false
            Layout.preferredWidth: Theme.scaled(row.phase === Downloads.Active ? 250
                                                : row.phase === Downloads.Absent ? 60 : 120)
            alignment: Text.AlignRight
            downloads: row.offers.downloads
            phase: row.phase
            size: row.size
        }

        OfferButton {
            objectName: "offerButton"
            Layout.minimumWidth: 84
            offers: row.offers
            row: row.index
            phase: row.phase
            warned: row.warning !== ""
            recommended: row.index === 0 && row.label !== ""
            Accessible.description: row.name + " " + row.warning
            onOpenRequested: row.openRequested()
            onActiveFocusChanged: if (activeFocus) row.focused()
        }

        DeleteButton {
            visible: row.discardable && row.phase === Downloads.Paused
            subject: row.name
            onConfirmed: row.discardRequested()
        }
    }
}
