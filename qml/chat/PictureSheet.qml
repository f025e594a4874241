import QtQuick
import QtQuick.Layouts
import Parlor

// An attached picture, enlarged, and until it is sent, the choice of how closely the model looks.
Sheet {
    id: sheet

    required property var attachments
    required property UnsentFiles unsentFiles
    property int index: -1

    readonly property var attachment: attachments[index]
    // They follow the model, since the attachment is counted anew for each.
    readonly property var details: unsentFiles && attachment ? unsentFiles.detailsOf(attachment) : []

    function show(shown: int): void {
        index = shown;
        open();
        done.forceActiveFocus();
    }

    width: Math.min(1100, parent.width - 2 * Theme.margin)
    height: Math.min(860, parent.height - 2 * Theme.margin)
    title: attachment?.name ?? ""

    onClosed: index = -1

    ColumnLayout {
        anchors.fill: parent
        spacing: 12

        PictureView {
            objectName: "enlargedPicture"
            Layout.fillWidth: true
            Layout.fillHeight: true
            attachment: sheet.attachment
            Accessible.role: Accessible.Graphic
            Accessible.name: sheet.title
        }

        // Anchors, since Qt 6.4's layouts miss an item that is shown or resized while its sheet is closed.
        Item {
            Layout.fillWidth: true
            implicitHeight: Theme.controlHeight

            Row {
                id: choice

                anchors.left: parent.left
                anchors.verticalCenter: parent.verticalCenter
                spacing: 12

                PlainLabel {
                    anchors.verticalCenter: parent.verticalCenter
                    visible: sheet.details.length > 1
                    text: qsTr("Detail")
                }

                Segmented {
                    width: Theme.scaled(88) * sheet.details.length
                    visible: sheet.details.length > 1
                    options: sheet.details.map(each => each.name)
                    current: sheet.details.findIndex(each => each.isChosen)
                    onChosen: index => sheet.unsentFiles.chooseDetail(sheet.index, sheet.details[index].detail)
                }
            }

            Caption {
                objectName: "pictureSummary"
                anchors.left: choice.right
                anchors.right: done.left
                anchors.leftMargin: choice.width > 0 ? 12 : 0
                anchors.rightMargin: 12
                anchors.verticalCenter: parent.verticalCenter
                text: !sheet.attachment ? "" : sheet.unsentFiles ? sheet.unsentFiles.summaryOf(sheet.attachment)
                                                                 : sheet.attachment.summary
            }

            PushButton {
                id: done

                anchors.right: parent.right
                label: qsTr("Done")
                highlighted: true
                onClicked: sheet.close()
            }
        }
    }
}
