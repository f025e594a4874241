import QtQuick
import QtQuick.Layouts
import Parlor

ColumnLayout {
    id: page

    required property Library library
    required property ModelController models

    signal chosen
    signal fileRequested
    signal hubRequested(string words)

    function takeFocus(): void {
        filter.forceActiveFocus();
    }

    function clear(): void {
        filter.clear();
    }

    spacing: 10

    SearchField {
        id: filter

        objectName: "libraryFilter"
        Layout.fillWidth: true
        placeholderText: qsTr("Filter by name, family or app")
        onTextChanged: {
            page.library.local.filter = text;
            list.currentIndex = 0;
        }
        onAccepted: list.chooseCurrent()
        Keys.onDownPressed: list.incrementCurrentIndex()
        Keys.onUpPressed: list.decrementCurrentIndex()
    }

    Card {
        Layout.fillWidth: true
        Layout.preferredHeight: Math.min(unfinished.contentHeight, page.height / 3) + 2
        visible: unfinished.count > 0

        OfferRows {
            id: unfinished

            anchors.fill: parent
            anchors.margins: 1
            offers: page.library.unfinished
            speeds: page.models.speeds
            discardable: true
            onDiscardRequested: row => page.library.removeUnfinished(row)
        }
    }

    Card {
        Layout.fillWidth: true
        Layout.fillHeight: true
        border.color: list.activeFocus ? Theme.accent : Theme.outline

        LocalRows {
            id: list

            anchors.fill: parent
            anchors.margins: 5
            local: page.library.local
            models: page.models
            managed: true
            onChosen: page.chosen()
            onDeleteRequested: row => page.library.removeLocal(row)
        }

        ColumnLayout {
            anchors.centerIn: parent
            width: Math.min(parent.width - 2 * Theme.margin, 420)
            visible: list.count === 0
            spacing: 12

            PlainLabel {
                Layout.fillWidth: true
                text: filter.text ? qsTr("No model here matches “%1”.").arg(filter.text)
                    : page.library.local.searching ? qsTr("Looking for models…")
                    : qsTr("No models yet. Those of LM Studio, Jan, Ollama, llama.cpp and Hugging Face appear here by themselves.")
                color: Theme.muted
                horizontalAlignment: Text.AlignHCenter
                wrapMode: Text.Wrap
            }

            PushButton {
                objectName: "getModel"
                Layout.alignment: Qt.AlignHCenter
                highlighted: true
                iconName: filter.text ? "search" : "download"
                label: filter.text ? qsTr("Search the hub") : qsTr("Get a model")
                onClicked: page.hubRequested(filter.text)
            }
        }
    }

    RowLayout {
        spacing: 8

        PushButton {
            objectName: "openModelFile"
            label: qsTr("Open a file or folder…")
            iconName: "folder"
            hint: qsTr("Ctrl+L")
            onClicked: page.fileRequested()
        }

        Item {
            Layout.fillWidth: true
        }

        PushButton {
            objectName: "unloadModel"
            Layout.maximumWidth: Theme.scaled(320)
            visible: page.models.loaded
            label: qsTr("Unload %1").arg(page.models.name)
            iconName: "eject"
            onClicked: page.models.unload()
        }
    }
}
