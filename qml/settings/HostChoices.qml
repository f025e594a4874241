import QtQuick
import QtQuick.Layouts
import Parlor

// The ways to go on once a host has failed.
RowLayout {
    id: choices

    required property ModelController models

    signal chosen

    function choose(spread: bool): void {
        chosen();
        models.retry(spread);
    }

    visible: models.hostFailed

    PushButton {
        objectName: "goOnLocally"
        label: qsTr("Go on locally")
        hint: qsTr("Load the whole model on this computer")
        onClicked: choices.choose(false)
    }

    PushButton {
        objectName: "reconnect"
        label: qsTr("Reconnect")
        highlighted: true
        onClicked: choices.choose(true)
    }
}
