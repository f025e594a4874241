pragma ComponentBehavior: Bound

import QtQuick
import Parlor

PushButton {
    id: button

    required property UnsentFiles unsentFiles

    // Made on first use, to keep the launch short.
    property FileSheet sheet

    signal finished

    function choose(): void {
        sheet = sheet ?? sheetComponent.createObject(button);
        sheet.choose("~", "");
    }

    objectName: "attach"
    flat: true
    radius: 10
    iconName: "paperclip"
    hint: qsTr("Attach files (Alt+A)")
    onClicked: choose()

    Shortcut {
        sequence: "Alt+A"
        onActivated: button.choose()
    }

    Component {
        id: sheetComponent

        FileSheet {
            title: qsTr("Attach files")
            action: qsTr("Attach")
            advice: qsTr("Pictures, text, code, PDF, office files, books or web pages. Hold Ctrl to choose several.")
            takesFolders: true
            onPicked: path => button.unsentFiles.attachFile(path)
            onClosed: button.finished()
        }
    }
}
