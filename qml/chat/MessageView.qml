import QtQuick
import QtQuick.Layouts
import Parlor

Item {
    id: message

    required property bool fromUser
    required property string text
    required property bool streaming
    required property string stats
    required property string note

    required property int columnWidth
    required property Gauges gauges
    required property bool waitingForModel

    readonly property int inset: fromUser ? 14 : 0

    implicitHeight: column.height

    HoverHandler {
        id: hover
    }

    Column {
        id: column

        x: Math.round((message.width - width) / 2)
        width: message.columnWidth
        topPadding: message.fromUser ? 20 : 0
        bottomPadding: message.fromUser ? 20 : 8
        spacing: 6

        Item {
            width: parent.width
            height: bubble.height
            visible: message.text !== ""

            Rectangle {
                id: bubble

                anchors.right: parent.right
                width: message.fromUser ? Math.ceil(body.contentWidth) + 2 * message.inset : parent.width
                height: body.height + (message.fromUser ? 18 : 0)
                radius: 16
                color: message.fromUser ? Theme.bubble : "transparent"

                MessageText {
                    id: body

                    x: message.inset
                    y: message.fromUser ? 11 : 0
                    width: message.fromUser ? Math.round(column.width * 0.8) : column.width
                    source: message.text
                }
            }

            CopyButton {
                anchors.right: bubble.left
                anchors.rightMargin: 6
                anchors.bottom: bubble.bottom
                anchors.bottomMargin: 6
                visible: message.fromUser && hover.hovered
                source: message.text
            }
        }

        PromptProgress {
            visible: message.streaming && message.text === ""
            gauges: message.gauges
            waitingForModel: message.waitingForModel
        }

        RowLayout {
            width: parent.width
            visible: message.note !== ""
            spacing: 8

            Icon {
                Layout.alignment: Qt.AlignTop
                name: "info"
                color: Theme.caution
            }

            PlainLabel {
                objectName: "note"
                Layout.fillWidth: true
                text: message.note
                color: Theme.muted
                wrapMode: Text.Wrap
            }
        }

        // Takes its room while the reply streams, so that the text holds still when it ends.
        Row {
            x: -6
            height: 28
            visible: !message.fromUser && message.text !== ""
            spacing: 2

            CopyButton {
                objectName: "copyReply"
                visible: !message.streaming
                source: message.text
            }

            Caption {
                anchors.verticalCenter: parent.verticalCenter
                text: message.stats
            }
        }
    }
}
