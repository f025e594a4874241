import QtQuick
import Parlor

PushButton {
    required property string source

    implicitHeight: Theme.scaled(28)
    flat: true
    iconName: copied.running ? "check" : "copy"
    hint: copied.running ? qsTr("Copied") : qsTr("Copy")

    onClicked: {
        Clipboard.copy(source);
        copied.restart();
    }

    Timer {
        id: copied

        interval: 1500
    }
}
