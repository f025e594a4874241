pragma ComponentBehavior: Bound

import QtQuick
import Parlor

// Chooses files to read or, if it `saves`, the place of a new one.
DesktopChooser {
    id: chooser

    // Only the sheet has room for it.
    property string advice

    property string lastFolder
    // Made on first use, to keep the launch short.
    property FileSheet sheet

    // Starts in the folder of the last time, if there was one.
    function choose(folder: string, name: string): void {
        ask(lastFolder || folder, name);
    }

    onPicked: path => lastFolder = path.slice(0, path.lastIndexOf("/") + 1)
    onSheetWanted: {
        sheet = sheet ?? sheetComponent.createObject(chooser);
        sheet.choose(startFolder, fileName);
    }

    Component {
        id: sheetComponent

        FileSheet {
            title: chooser.title
            action: chooser.action
            advice: chooser.advice
            patterns: chooser.patterns
            several: chooser.several
            saves: chooser.saves
            takesFolders: chooser.takesFolders
            onPicked: path => chooser.picked(path)
            onClosed: chooser.closed()
        }
    }
}
