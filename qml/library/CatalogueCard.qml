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
    required property bool partial
    required property bool active
    required property string problem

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
            font.pixelSize: Theme.readingSize
            font.weight: Font.DemiBold
            elide: Text.ElideRight
        }

        PlainLabel {
            Layout.fillWidth: true
            Layout.fillHeight: true
            text: card.problem || card.summary
            color: card.problem ? Theme.danger : Theme.muted
            wrapMode: Text.Wrap
            lineHeight: 1.15
        }

        RowLayout {
            Layout.topMargin: 6
            Layout.fillHeight: false
            spacing: 12

            ColumnLayout {
                spacing: 6

                Caption {
                    Layout.fillWidth: true
                    text: card.active ? card.catalogue.progressText : card.path ? qsTr("Downloaded") : card.size
                }

                Meter {
                    Layout.fillWidth: true
                    visible: card.active
                    value: card.catalogue.progress
                    Accessible.name: qsTr("Downloaded so far")
                }
            }

            PushButton {
                objectName: "catalogueButton"
                highlighted: card.recommended && !card.active
                enabled: card.active || card.path !== "" || !card.catalogue.downloading
                iconName: card.active || card.path ? "" : "download"
                label: card.active ? qsTr("Cancel") : card.path ? qsTr("Open")
                                                    : card.partial ? qsTr("Resume") : qsTr("Download")
                Accessible.description: card.name

                onClicked: {
                    if (card.active)
                        card.catalogue.cancel();
                    else if (card.path)
                        card.openRequested();
                    else
                        card.catalogue.download(card.index);
                }
            }
        }
    }
}
