import QtQuick
import QtQuick.Layouts
import Parlor

Item {
    id: message

    required property int index
    required property bool fromUser
    required property string text
    required property bool streaming
    required property string stats
    required property string note
    required property string thinking
    required property real thinkingSeconds
    required property bool unfinished

    required property int columnWidth
    required property Chat chat
    required property bool isLast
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

        MemoryMark {
            width: parent.width
            row: message.index
            isLast: message.isLast
            firstRemembered: message.chat.firstRemembered
        }

        ThinkingFold {
            width: parent.width
            visible: message.thinking !== ""
            source: message.thinking
            seconds: message.thinkingSeconds
            underWay: message.streaming && message.text === ""
        }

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
                    markdown: !message.fromUser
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
            visible: message.streaming && message.text === "" && message.thinking === ""
            gauges: message.chat.gauges
            waitingForModel: message.waitingForModel
        }

        RowLayout {
            width: parent.width
            visible: message.note !== ""
            spacing: 8

            Icon {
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

            PushButton {
                objectName: "continue"
                implicitHeight: 28
                visible: message.unfinished && message.isLast
                label: qsTr("Continue")
                onClicked: message.chat.continueReply()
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
