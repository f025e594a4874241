import QtQuick
import Parlor

// Open while the model thinks and closed after, until the user says otherwise.
Column {
    id: fold

    required property string source
    required property real seconds
    required property bool underWay

    property bool open: underWay

    readonly property int wholeSeconds: Math.max(1, Math.round(seconds))
    readonly property string duration: wholeSeconds < 60 ? qsTr("%1 s").arg(wholeSeconds)
                                                         : qsTr("%1 min %2 s").arg(Math.floor(wholeSeconds / 60))
                                                           .arg(wholeSeconds % 60)

    spacing: 4

    PushButton {
        objectName: "thinkingFold"
        anchors.left: parent.left
        anchors.leftMargin: -10
        implicitHeight: Theme.scaled(28)
        flat: true
        iconName: "bulb"
        opensMenu: true
        label: fold.underWay ? qsTr("Thinking… %1").arg(fold.duration)
                             : fold.seconds > 0 ? qsTr("Thought for %1").arg(fold.duration) : qsTr("Thinking")
        onClicked: fold.open = !fold.open
    }

    Row {
        width: parent.width
        visible: fold.open
        bottomPadding: 6
        spacing: 14

        Rule {
            width: 2
            height: body.height
            color: Theme.outline
        }

        MessageText {
            id: body

            objectName: "thinkingText"
            width: fold.width - 16
            opacity: 0.7
            markdown: true
            Accessible.name: qsTr("Thinking")
            source: fold.open ? fold.source : ""
        }
    }
}
