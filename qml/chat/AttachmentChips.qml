pragma ComponentBehavior: Bound

import QtQuick
import Parlor

// The files of a message. They can be changed until it is sent.
Flow {
    id: chips

    required property var attachments
    property UnsentFiles unsentFiles: null
    // What a reply was given, which keeps to its side and has room for the pages.
    property bool cited: false

    readonly property var reading: unsentFiles ? unsentFiles.reading : []
    readonly property bool filled: attachments.length + reading.length > 0
    // Made on first use, since a chat has many messages.
    property AttachmentSheet sheet
    property PictureSheet pictureSheet

    // The user is done with the chips.
    signal finished

    function show(index: int): void {
        if (attachments[index].isPicture) {
            pictureSheet = pictureSheet ?? pictureSheetComponent.createObject(chips);
            pictureSheet.show(index);
            return;
        }
        sheet = sheet ?? sheetComponent.createObject(chips);
        sheet.show(index);
    }

    // A sent message's keep to its side.
    x: unsentFiles || cited ? 0 : (width - implicitWidth) * (effectiveLayoutDirection === Qt.RightToLeft ? -1 : 1)
    visible: filled
    spacing: 6

    Repeater {
        model: chips.attachments

        delegate: AttachmentChip {
            required property int index
            required property var modelData

            objectName: chips.cited ? "citation" : "attachment"
            maximumWidth: chips.cited ? chips.width : Math.min(chips.width, (modelData.isPicture ? 34 : 28) * Theme.bodySize)
            name: modelData.name
            picture: modelData.isPicture ? modelData : undefined
            summary: (chips.unsentFiles?.summaryOf(modelData) ?? modelData.summary) || qsTr("Counting…")
            caution: modelData.caution
            leftOut: modelData.leftOut
            removable: chips.unsentFiles !== null
            onClicked: chips.show(index)
            onRemoved: {
                chips.finished();
                chips.unsentFiles.remove(index);
            }
        }
    }

    Repeater {
        model: chips.reading

        delegate: AttachmentChip {
            required property int index
            required property string modelData

            maximumWidth: chips.width
            name: modelData
            summary: qsTr("Reading…")
            removable: true
            onRemoved: {
                chips.finished();
                chips.unsentFiles.cancelReading(index);
            }
        }
    }

    Repeater {
        model: chips.unsentFiles ? chips.attachments : []

        delegate: Caption {
            required property var modelData

            objectName: "attachmentCaution"
            width: chips.width
            leftPadding: 4
            visible: modelData.caution !== ""
            text: modelData.name + ": " + modelData.caution
        }
    }

    Component {
        id: pictureSheetComponent

        PictureSheet {
            attachments: chips.attachments
            unsentFiles: chips.unsentFiles
            onClosed: chips.finished()
        }
    }

    Component {
        id: sheetComponent

        AttachmentSheet {
            attachments: chips.attachments
            unsentFiles: chips.unsentFiles
            onClosed: chips.finished()
        }
    }
}
