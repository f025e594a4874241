import QtQuick
import QtQuick.Controls.Basic
import Parlor

TextArea {
    id: box

    property alias unsentFiles: menu.unsentFiles

    padding: 9
    leftPadding: padding
    textFormat: TextEdit.PlainText
    wrapMode: TextEdit.Wrap
    persistentSelection: menu.open
    color: Theme.text
    placeholderTextColor: Theme.muted
    selectionColor: Theme.selection
    selectedTextColor: Theme.text

    // Tab moves on, as everywhere else in the window.
    Keys.onTabPressed: nextItemInFocusChain(true).forceActiveFocus(Qt.TabFocusReason)
    Keys.onBacktabPressed: nextItemInFocusChain(false).forceActiveFocus(Qt.BacktabFocusReason)
    Keys.onMenuPressed: menu.showAtCursor()

    TextMenu {
        id: menu

        editor: box
    }
}
