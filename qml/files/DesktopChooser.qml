pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Templates as T
import Parlor

// Asks for paths through the desktop's own dialog. Where that cannot be had, it says that a sheet is wanted.
Item {
    id: chooser

    property alias title: dialog.title
    property alias action: dialog.action
    property alias patterns: dialog.patterns
    property alias several: dialog.several
    property bool saves: false
    property bool takesFiles: true
    property bool takesFolders: false
    // The desktop's dialog takes either files or folders, so a menu first asks which: at this button, or the pointer.
    property Item button
    property string filesLabel: qsTr("Files…")
    property string folderLabel: qsTr("A folder…")

    property string startFolder
    property string fileName
    property PopupMenu menu

    signal picked(string path)
    // Whether or not anything was picked.
    signal closed
    signal sheetWanted

    function ask(folder: string, name: string): void {
        startFolder = folder;
        fileName = name;
        dialog.lookFor();
    }

    function withdraw(): void {
        dialog.close();
    }

    function askWhichKind(): void {
        menu = menu ?? menuComponent.createObject(button ?? T.Overlay.overlay);
        if (button)
            menu.popup(button, 0, button.height + 4);
        else
            menu.popup();
        menu.currentIndex = 0;
    }

    visible: false

    DesktopFileDialog {
        id: dialog

        function show(purpose: int): void {
            open(purpose, chooser.startFolder, chooser.fileName);
        }

        onFailed: chooser.sheetWanted()
        onFound: {
            if (chooser.saves)
                show(DesktopFileDialog.SaveFile);
            else if (chooser.takesFiles && chooser.takesFolders)
                chooser.askWhichKind();
            else
                show(chooser.takesFiles ? DesktopFileDialog.OpenFiles : DesktopFileDialog.OpenFolders);
        }
        onFinished: paths => {
            chooser.closed();
            for (const path of paths)
                chooser.picked(path);
        }
    }

    Component {
        id: menuComponent

        PopupMenu {
            width: Theme.scaled(chooser.button ? 180 : 290)

            MenuAction {
                objectName: "chooseFiles"
                text: chooser.filesLabel
                iconName: "document"
                onTriggered: dialog.show(DesktopFileDialog.OpenFiles)
            }

            MenuAction {
                objectName: "chooseFolder"
                text: chooser.folderLabel
                iconName: "folder"
                onTriggered: dialog.show(DesktopFileDialog.OpenFolders)
            }
        }
    }
}
