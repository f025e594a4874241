import QtQuick
import QtQuick.Controls.Basic
import Parlor

Menu {
    padding: 5
    margins: 8
    modal: true
    focus: true
    dim: false

    background: Card {
        implicitWidth: Theme.scaled(220)
        radius: 10
    }
}
