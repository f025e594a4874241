pragma ComponentBehavior: Bound

import QtQuick
import Parlor

// Chooses a model, which is a file or a folder. Unless it `takesFiles`, it chooses any folder instead.
DesktopChooser {
    id: chooser

    // It starts beside this one.
    property string lastModel
    // Made on first use, to keep the launch short.
    property ModelPicker sheet

    function choose(): void {
        ask(lastModel.slice(0, lastModel.lastIndexOf("/") + 1), "");
    }

    action: takesFiles ? qsTr("Open") : qsTr("Choose")
    patterns: ["*.gguf"]
    takesFolders: true
    filesLabel: qsTr("A GGUF file…")
    folderLabel: qsTr("A Hugging Face folder…")

    onSheetWanted: {
        sheet = sheet ?? sheetComponent.createObject(chooser);
        sheet.open();
    }

    Component {
        id: sheetComponent

        ModelPicker {
            title: chooser.title
            lastModel: chooser.lastModel
            findsFolders: !chooser.takesFiles
            onPicked: path => chooser.picked(path)
            onClosed: chooser.closed()
        }
    }
}
