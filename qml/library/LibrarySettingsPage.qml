pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Parlor

ColumnLayout {
    id: page

    required property Library library

    function saveToken(): void {
        if (token.text === "")
            return;
        library.setToken(token.text);
        if (library.problem === "")
            token.clear();
    }

    function pickFolder(forDownloads: bool): void {
        chooser.forDownloads = forDownloads;
        chooser.choose();
    }

    spacing: 6

    PlainLabel {
        text: qsTr("Download folder")
        font.weight: Font.DemiBold
    }

    RowLayout {
        spacing: 8

        PlainLabel {
            objectName: "downloadFolder"
            Layout.fillWidth: true
            text: page.library.downloadFolder
            color: Theme.muted
            elide: Text.ElideMiddle
        }

        PushButton {
            objectName: "resetDownloadFolder"
            visible: !page.library.hasDefaultFolder
            flat: true
            iconName: "reset"
            hint: qsTr("Back to Parlor's own folder")
            onClicked: page.library.setDownloadFolder("")
        }

        PushButton {
            objectName: "changeDownloadFolder"
            label: qsTr("Change…")
            hint: qsTr("Earlier downloads stay where they are")
            onClicked: page.pickFolder(true)
        }
    }

    PlainLabel {
        Layout.topMargin: 8
        text: qsTr("Access token")
        font.weight: Font.DemiBold
    }

    RowLayout {
        visible: !page.library.tokenIsFromEnvironment
        spacing: 8

        LineField {
            id: token

            objectName: "hubToken"
            Layout.fillWidth: true
            echoMode: TextInput.Password
            placeholderText: page.library.tokenStatus
            Accessible.name: qsTr("Access token")
            onAccepted: page.saveToken()
        }

        PushButton {
            objectName: "saveToken"
            label: qsTr("Save")
            enabled: token.text !== ""
            onClicked: page.saveToken()
        }

        PushButton {
            objectName: "forgetToken"
            visible: page.library.hasToken
            label: qsTr("Forget")
            onClicked: page.library.setToken("")
        }
    }

    Caption {
        Layout.fillWidth: true
        text: (page.library.tokenIsFromEnvironment
               ? qsTr("The variable HF_TOKEN is set. Its token is sent to %1 alone.")
               : qsTr("For gated and private models. Make one in your settings at %1. It is sent nowhere else."))
              .arg(page.library.hubHost)
    }

    RowLayout {
        Layout.topMargin: 8

        PlainLabel {
            Layout.fillWidth: true
            text: qsTr("Other folders and files")
            font.weight: Font.DemiBold
        }

        PushButton {
            objectName: "addFolder"
            label: qsTr("Add a folder…")
            iconName: "plus"
            onClicked: page.pickFolder(false)
        }
    }

    Card {
        Layout.fillWidth: true
        Layout.fillHeight: true

        ScrollingList {
            id: places

            objectName: "libraryFolders"
            anchors.fill: parent
            anchors.margins: 5
            anchors.leftMargin: 12
            model: page.library.local.places

            delegate: RowLayout {
                id: place

                required property var modelData

                width: places.width
                height: Theme.controlHeight
                spacing: 10

                Icon {
                    name: "folder"
                }

                PlainLabel {
                    Layout.preferredWidth: 110
                    text: place.modelData.source
                    elide: Text.ElideRight
                }

                Caption {
                    Layout.fillWidth: true
                    text: place.modelData.folder
                    wrapMode: Text.NoWrap
                    elide: Text.ElideMiddle
                }

                PushButton {
                    objectName: "removeFolder"
                    visible: place.modelData.removable
                    flat: true
                    iconName: "close"
                    hint: qsTr("Stop looking here")
                    Accessible.description: place.modelData.folder
                    onClicked: page.library.removeFolder(place.modelData.folder)
                }
            }
        }

        Caption {
            anchors.centerIn: parent
            visible: places.count === 0
            text: qsTr("No other app's folder was found.")
        }
    }

    Caption {
        Layout.fillWidth: true
        text: qsTr("Models in these folders are used where they are, and never changed or deleted.")
    }

    ModelChooser {
        id: chooser

        property bool forDownloads: false

        title: qsTr("Choose a folder")
        takesFiles: false
        onPicked: path => forDownloads ? page.library.setDownloadFolder(path) : page.library.addFolder(path)
    }
}
