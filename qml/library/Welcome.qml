import QtQuick
import QtQuick.Controls.Basic
import QtQuick.Layouts
import Parlor

// What an empty chat shows: ways to get a model, or that one is ready.
Flickable {
    id: welcome

    required property ModelController models
    required property Catalogue catalogue
    required property int columnWidth
    required property bool spreads

    readonly property bool needsModel: !models.loaded && !models.loading
    readonly property bool hasOwnModels: catalogue.local.usableCount > 0
    // Only a search that has ended can tell that there are none.
    readonly property bool recommends: visible && needsModel && !hasOwnModels && !catalogue.local.searching

    signal openRequested
    signal fileRequested

    contentHeight: Math.max(height, column.height + 32)
    boundsBehavior: Flickable.StopAtBounds
    clip: true
    onRecommendsChanged: if (recommends) catalogue.measure(models.speeds)

    ScrollBar.vertical: ThinScrollBar {}

    ColumnLayout {
        id: column

        x: Math.round((welcome.width - width) / 2)
        y: Math.round((welcome.contentHeight - height) / 2)
        width: Math.min(welcome.columnWidth, 640)
        spacing: 8

        Image {
            Layout.alignment: Qt.AlignHCenter
            Layout.bottomMargin: 6
            visible: !welcome.needsModel || welcome.height > 480
            source: "qrc:/icons/parlor.svg"
            sourceSize.width: 72
            sourceSize.height: 72
        }

        PlainLabel {
            Layout.alignment: Qt.AlignHCenter
            text: welcome.needsModel ? qsTr("Welcome to Parlor") : qsTr("What shall we talk about?")
            font.pixelSize: Theme.titleSize
            font.weight: Font.DemiBold
        }

        PlainLabel {
            Layout.fillWidth: true
            objectName: "whereWordsGo"
            text: {
                if (welcome.spreads)
                    return qsTr("Models run on the hosts in your settings, and what you say travels to them through SSH.");
                return welcome.needsModel ? qsTr("Choose a model to talk with. It runs here, and what you say stays here.")
                                          : qsTr("Everything you say stays on this computer.");
            }
            color: Theme.muted
            horizontalAlignment: Text.AlignHCenter
            wrapMode: Text.Wrap
        }

        Card {
            Layout.fillWidth: true
            Layout.topMargin: 16
            // Half a row shows that there are more.
            Layout.preferredHeight: Math.min(own.contentHeight, (welcome.height > 560 ? 4.5 : 3.5) * Theme.scaled(54)) + 10
            visible: welcome.needsModel && welcome.hasOwnModels
            border.color: own.activeFocus ? Theme.accent : Theme.outline

            LocalRows {
                id: own

                anchors.fill: parent
                anchors.margins: 5
                local: welcome.catalogue.local
                models: welcome.models
            }
        }

        CatalogueCards {
            Layout.fillWidth: true
            Layout.topMargin: 16
            visible: welcome.needsModel && !welcome.hasOwnModels
            catalogue: welcome.catalogue
            onOpenRequested: path => welcome.models.open(path)
        }

        Caption {
            objectName: "recommendationReason"
            Layout.fillWidth: true
            visible: welcome.needsModel && !welcome.hasOwnModels
            text: welcome.catalogue.reason
        }

        Row {
            Layout.alignment: Qt.AlignHCenter
            Layout.topMargin: 12
            visible: welcome.needsModel
            spacing: 8

            PushButton {
                objectName: "moreModels"
                label: qsTr("More models…")
                iconName: "model"
                onClicked: welcome.openRequested()
            }

            PushButton {
                objectName: "openOwnModel"
                label: qsTr("Open a file…")
                iconName: "folder"
                onClicked: welcome.fileRequested()
            }
        }

        PushButton {
            Layout.alignment: Qt.AlignHCenter
            Layout.maximumWidth: column.width
            visible: welcome.needsModel && welcome.models.lastPath !== ""
            label: qsTr("Reopen %1").arg(welcome.models.lastName)
            iconName: "reset"
            onClicked: welcome.models.open(welcome.models.lastPath)
        }

        Caption {
            Layout.fillWidth: true
            visible: welcome.needsModel
            text: qsTr("Or drop a GGUF file or a Hugging Face folder on this window.")
            horizontalAlignment: Text.AlignHCenter
        }
    }
}
