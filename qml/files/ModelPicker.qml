pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Parlor

// ModelChooser's way where the desktop has no dialog.
Sheet {
    id: picker

    required property string lastModel
    // Whether it picks any folder instead.
    property alias findsFolders: browser.findsFolders

    // A typed path, the selected row, or else the folder in view if it can be picked.
    readonly property string target: location.text !== browser.folder ? location.text
                                   : list.currentIndex >= 0 ? browser.pathAt(list.currentIndex)
                                   : findsFolders || browser.folderIsModel ? browser.folder : ""

    signal picked(string path)

    function activateTarget(): void {
        if (target !== "")
            browser.activate(target);
    }

    function editLocation(): void {
        location.forceActiveFocus();
        location.selectAll();
    }

    width: Math.min(760, roomAcross)
    height: Math.min(520, roomDown)

    onAboutToShow: browser.browseNear(lastModel)
    onOpened: editLocation()

    ModelBrowser {
        id: browser

        onFolderChanged: {
            location.text = folder;
            list.currentIndex = -1;
        }
        onPicked: path => {
            picker.close();
            picker.picked(path);
        }
    }

    GridLayout {
        anchors.fill: parent
        columns: 2
        columnSpacing: 14
        rowSpacing: 10

        Shortcut {
            sequence: "Ctrl+L"
            enabled: picker.visible
            onActivated: picker.editLocation()
        }

        Shortcut {
            sequence: "Alt+Up"
            enabled: picker.visible
            onActivated: browser.goUp()
        }

        Places {
            Layout.rowSpan: 2
            Layout.alignment: Qt.AlignTop
            browser: browser
            places: browser.modelPlaces
        }

        RowLayout {
            spacing: 8

            PushButton {
                iconName: "up"
                hint: qsTr("Parent folder (Alt+Up)")
                onClicked: browser.goUp()
            }

            LineField {
                id: location

                Layout.fillWidth: true
                Accessible.name: qsTr("Path")
                onAccepted: picker.activateTarget()
                Keys.onDownPressed: {
                    text = browser.folder;
                    list.forceActiveFocus();
                    list.incrementCurrentIndex();
                }
            }

            HiddenFilesSwitch {
                browser: browser
            }
        }

        Card {
            Layout.fillWidth: true
            Layout.fillHeight: true
            radius: Theme.radius
            border.color: list.activeFocus ? Theme.faint : Theme.outline

            FileList {
                id: list

                model: browser
                onActivated: picker.activateTarget()

                delegate: PickerRow {
                    required property int index
                    required property string name
                    required property string detail
                    required property bool isModel

                    objectName: "pickerEntry"
                    width: list.width
                    label: name
                    aside: detail
                    iconName: isModel ? "model" : "folder"
                    iconColor: isModel ? Theme.accent : Theme.muted
                    highlighted: ListView.isCurrentItem
                    onDoubleClicked: picker.activateTarget()
                    onPressed: {
                        location.text = browser.folder;
                        list.currentIndex = index;
                        list.forceActiveFocus();
                    }
                }
            }

            Caption {
                anchors.centerIn: parent
                visible: list.count === 0
                text: picker.findsFolders ? qsTr("No folders here.")
                      : browser.folderIsModel ? qsTr("This folder is a model. Choose Open.") : qsTr("No models here.")
            }
        }

        RowLayout {
            Layout.columnSpan: 2
            Layout.topMargin: 4
            spacing: 8

            Caption {
                Layout.fillWidth: true
                text: picker.findsFolders ? qsTr("Go to the folder or type its path, then choose it.")
                    : qsTr("Choose a GGUF file or a Hugging Face folder, or type its path.")
            }

            PushButton {
                label: qsTr("Cancel")
                onClicked: picker.close()
            }

            PushButton {
                objectName: "pickButton"
                label: picker.findsFolders ? qsTr("Choose") : qsTr("Open")
                highlighted: true
                enabled: picker.target !== ""
                onClicked: picker.findsFolders ? browser.pick(picker.target) : picker.activateTarget()
            }
        }
    }
}
