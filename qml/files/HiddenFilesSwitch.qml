import QtQuick
import Parlor

PushButton {
    id: button

    required property FileBrowser browser

    objectName: "hiddenFiles"
    flat: true
    checked: browser.showsHidden
    iconName: checked ? "check" : "eye"
    label: qsTr("Hidden files")
    hint: qsTr("Ctrl+H")
    Accessible.role: Accessible.CheckBox
    Accessible.checkable: true
    Accessible.checked: checked
    onClicked: browser.showsHidden = !browser.showsHidden

    Shortcut {
        sequence: "Ctrl+H"
        enabled: button.visible
        onActivated: button.clicked()
    }
}
