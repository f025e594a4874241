pragma ComponentBehavior: Bound

import QtQuick
import Parlor

PushButton {
    id: button

    required property ToolChoice choice
    // Made on first use, to keep the launch short.
    property ToolsSheet sheet

    signal finished
    signal serversRequested

    objectName: "tools"
    flat: true
    radius: 10
    checked: choice.chosenCount > 0
    iconName: "tool"
    label: checked ? String(choice.chosenCount) : ""
    hint: qsTr("Tools for this chat (Alt+T)")
    Accessible.name: hint
    onClicked: {
        sheet = sheet ?? sheetComponent.createObject(button);
        sheet.open();
    }

    Shortcut {
        sequence: "Alt+T"
        onActivated: button.clicked()
    }

    Component {
        id: sheetComponent

        ToolsSheet {
            choice: button.choice
            onClosed: button.finished()
            onServersRequested: button.serversRequested()
        }
    }
}
