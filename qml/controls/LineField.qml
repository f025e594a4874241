import QtQuick
import QtQuick.Controls.Basic
import Parlor

TextField {
    id: field

    property bool invalid: false

    implicitHeight: Theme.controlHeight
    padding: 0
    leftPadding: 9
    rightPadding: 9
    color: Theme.text
    placeholderTextColor: Theme.muted
    selectionColor: Theme.selection
    selectedTextColor: Theme.text

    background: Card {
        radius: Theme.radius - 1
        border.color: field.invalid ? Theme.danger : field.activeFocus ? Theme.accent : Theme.outline
    }
}
