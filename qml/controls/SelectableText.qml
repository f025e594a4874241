import QtQuick
import Parlor

TextEdit {
    id: editor

    readOnly: true
    selectByMouse: true
    textFormat: TextEdit.PlainText
    wrapMode: TextEdit.Wrap
    color: Theme.text
    selectionColor: Theme.selection
    selectedTextColor: Theme.text
    font.pixelSize: Theme.bodySize
    // Holds the selection while the menu has the focus.
    persistentSelection: menu.open

    ShortcutPassage {}

    TextMenu {
        id: menu

        editor: editor
    }
}
