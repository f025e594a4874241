pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Parlor

// Chooses files to read or, if it `saves`, the place of a new one.
Sheet {
    id: sheet

    required property string action
    property string advice
    property bool saves: false
    property bool takesFolders: false

    // The names of the rows that are chosen, while none is typed.
    property var chosen: []
    property bool replaces: false

    signal picked(string path)

    // Starts in the folder of the last time, if there was one.
    function choose(folder: string, fileName: string): void {
        browser.browse(browser.folder || folder);
        typed.text = fileName;
        open();
        typed.forceActiveFocus();
        typed.select(0, fileName.lastIndexOf("."));
    }

    function select(row: int, adds: bool): void {
        const entry = browser.nameAt(row);
        const others = adds && !saves ? chosen.filter(each => each !== entry) : [];
        list.currentIndex = row;
        chosen = adds && chosen.includes(entry) ? others : others.concat([entry]);
        if (!saves || browser.kindOf(entry) === FileBrowser.File)
            typed.text = saves ? entry : "";
    }

    // A lone folder is entered, unless it is wanted whole.
    function activate(wantsFolder: bool): void {
        const targets = chosen.length > 0 ? chosen : typed.text !== "" ? [typed.text] : wantsFolder ? ["."] : [];
        const paths = targets.map(target => browser.resolve(target));
        const keepsFolders = wantsFolder || (takesFolders && paths.length > 1);
        const files = paths.filter(path => keepsFolders || browser.kindOf(path) !== FileBrowser.Folder);
        if (paths.length === 1 && files.length === 0) {
            if (chosen.length === 0)
                typed.clear();
            browser.browse(paths[0]);
        } else if (saves && files.length > 0 && !replaces && browser.kindOf(files[0]) === FileBrowser.File) {
            replaces = true;
        } else if (files.length > 0) {
            close();
            files.forEach(path => picked(path));
        }
    }

    width: Math.min(760, parent.width - 2 * Theme.margin)
    height: Math.min(520, parent.height - 2 * Theme.margin)

    FileBrowser {
        id: browser

        onFolderChanged: {
            sheet.chosen = [];
            sheet.replaces = false;
            list.currentIndex = -1;
        }
    }

    GridLayout {
        anchors.fill: parent
        columns: 2
        columnSpacing: 14
        rowSpacing: 10

        Shortcut {
            sequence: "Alt+Up"
            enabled: sheet.visible
            onActivated: browser.goUp()
        }

        Places {
            Layout.rowSpan: 3
            Layout.alignment: Qt.AlignTop
            browser: browser
            places: browser.places
        }

        RowLayout {
            spacing: 10

            PushButton {
                iconName: "up"
                hint: qsTr("Parent folder (Alt+Up)")
                onClicked: browser.goUp()
            }

            PlainLabel {
                Layout.fillWidth: true
                text: browser.folder
                elide: Text.ElideLeft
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
                onActivated: sheet.activate(false)
                Keys.onUpPressed: event => sheet.select(Math.max(currentIndex - 1, 0), event.modifiers & Qt.ShiftModifier)
                Keys.onDownPressed: event => sheet.select(Math.min(currentIndex + 1, count - 1),
                                                          event.modifiers & Qt.ShiftModifier)

                delegate: PickerRow {
                    id: entry

                    required property int index
                    required property string name
                    required property string size
                    required property bool isFolder

                    objectName: "fileEntry"
                    width: list.width
                    label: name
                    aside: size
                    iconName: isFolder ? "folder" : "document"
                    highlighted: sheet.chosen.includes(name)

                    MouseArea {
                        anchors.fill: parent
                        onDoubleClicked: sheet.activate(false)
                        onPressed: mouse => {
                            sheet.select(entry.index, mouse.modifiers & (Qt.ControlModifier | Qt.ShiftModifier));
                            list.forceActiveFocus();
                        }
                    }
                }
            }

            Caption {
                anchors.centerIn: parent
                visible: list.count === 0
                text: qsTr("Nothing here.")
            }
        }

        LineField {
            id: typed

            objectName: "fileName"
            Layout.fillWidth: true
            placeholderText: qsTr("A name or a path")
            Accessible.name: qsTr("File name")
            onTextChanged: sheet.replaces = false
            onTextEdited: sheet.chosen = []
            onAccepted: sheet.activate(false)
            Keys.onDownPressed: {
                list.forceActiveFocus();
                sheet.select(0, false);
            }
        }

        RowLayout {
            Layout.columnSpan: 2
            Layout.topMargin: 4
            spacing: 8

            Caption {
                objectName: "fileAdvice"
                Layout.fillWidth: true
                text: sheet.replaces ? qsTr("There is a file of that name already. Replace it?") : sheet.advice
                color: sheet.replaces ? Theme.danger : Theme.muted
            }

            PushButton {
                label: qsTr("Cancel")
                onClicked: sheet.close()
            }

            PushButton {
                readonly property bool hasTarget: sheet.chosen.length > 0 || typed.text !== ""

                objectName: "fileAction"
                label: sheet.replaces ? qsTr("Replace")
                     : sheet.takesFolders && !hasTarget ? qsTr("%1 this folder").arg(sheet.action) : sheet.action
                highlighted: true
                enabled: hasTarget || sheet.takesFolders
                onClicked: sheet.activate(sheet.takesFolders)
            }
        }
    }
}
