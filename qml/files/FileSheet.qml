pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Parlor

// FileChooser's way where the desktop has no dialog.
Sheet {
    id: sheet

    required property string action
    property string advice
    property alias patterns: browser.patterns
    property bool several: false
    property bool saves: false
    property bool takesFolders: false

    // The names of the rows that are chosen, while none is typed.
    property var chosen: []
    // Where a range starts.
    property int anchorRow: -1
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

    // Shift takes the range from the last row that was chosen without it. Ctrl keeps the others, or takes a row back.
    function select(row: int, modifiers: int): void {
        if (row < 0 || row >= list.count)
            return;
        const entry = browser.nameAt(row);
        const spans = several && modifiers & Qt.ShiftModifier && anchorRow >= 0;
        const kept = new Set(several && modifiers & Qt.ControlModifier ? chosen : []);
        if (spans) {
            for (let each = Math.min(anchorRow, row); each <= Math.max(anchorRow, row); ++each)
                kept.add(browser.nameAt(each));
        } else {
            anchorRow = row;
            if (!kept.delete(entry))
                kept.add(entry);
        }
        list.currentIndex = row;
        chosen = Array.from(kept);
        if (!saves || browser.kindOf(entry) === FileBrowser.File)
            typed.text = saves ? entry : "";
    }

    // Returns whether the key is one that selects.
    function selectByKey(key: int, modifiers: int): bool {
        if (key === Qt.Key_A && modifiers === Qt.ControlModifier && several) {
            select(list.count - 1, Qt.NoModifier);
            select(0, Qt.ShiftModifier);
            return true;
        }
        const pageRows = Math.floor(list.height / Theme.controlHeight);
        const steps = {
            [Qt.Key_Up]: -1,
            [Qt.Key_Down]: 1,
            [Qt.Key_PageUp]: -pageRows,
            [Qt.Key_PageDown]: pageRows,
            [Qt.Key_Home]: -list.count,
            [Qt.Key_End]: list.count
        };
        if (key in steps)
            select(Math.max(0, Math.min(list.currentIndex + steps[key], list.count - 1)), modifiers & Qt.ShiftModifier);
        return key in steps;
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

    width: Math.min(760, roomAcross)
    height: Math.min(520, roomDown)

    FileBrowser {
        id: browser

        onFolderChanged: {
            sheet.chosen = [];
            sheet.anchorRow = -1;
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
                onActivated: sheet.activate(false)
                Keys.onPressed: event => event.accepted = sheet.selectByKey(event.key, event.modifiers)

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
                    Accessible.selected: highlighted

                    MouseArea {
                        anchors.fill: parent
                        onDoubleClicked: sheet.activate(false)
                        onPressed: mouse => {
                            sheet.select(entry.index, mouse.modifiers);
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
                sheet.select(0, Qt.NoModifier);
            }
            // With no text to select, Ctrl+A is meant for the files.
            Keys.onPressed: event => {
                event.accepted = text === "" && event.matches(StandardKey.SelectAll)
                                 && sheet.selectByKey(event.key, event.modifiers);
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
