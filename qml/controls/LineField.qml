import QtQuick
import QtQuick.Controls.Basic
import Parlor

TextField {
    id: field

    property bool invalid: false
    // The menu takes the focus, which is not the end of the editing.
    readonly property alias menuOpen: menu.open

    implicitHeight: Theme.controlHeight
    padding: 0
    leftPadding: 9
    rightPadding: 9
    color: Theme.text
    placeholderTextColor: Theme.muted
    selectionColor: Theme.selection
    selectedTextColor: Theme.text
    persistentSelection: menuOpen

    Keys.onMenuPressed: menu.showAtCursor()

    background: Card {
        radius: Theme.radius - 1
        border.color: field.invalid ? Theme.danger : field.activeFocus ? Theme.accent : Theme.outline
    }

    TextMenu {
        id: menu

        editor: field
        secret: field.echoMode !== TextInput.Normal
    }
}
