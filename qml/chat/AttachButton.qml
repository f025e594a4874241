import QtQuick
import Parlor

PushButton {
    id: button

    required property UnsentFiles unsentFiles

    signal finished

    objectName: "attach"
    flat: true
    radius: 10
    iconName: "paperclip"
    hint: qsTr("Attach files (Alt+A)")
    onClicked: chooser.choose("~", "")

    Shortcut {
        sequence: "Alt+A"
        onActivated: button.clicked()
    }

    FileChooser {
        id: chooser

        title: qsTr("Attach files")
        action: qsTr("Attach")
        advice: qsTr("Pictures, text, code, PDF, office files, books or web pages. Hold Ctrl or Shift to choose several.")
        several: true
        takesFolders: true
        button: button
        onPicked: path => button.unsentFiles.attachFile(path)
        onClosed: button.finished()
    }
}
