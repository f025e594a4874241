// qmllint disable unqualified

import QtQuick
import Parlor

Item {
    id: message

    required property int index
    required property bool fromUser
    required property string text
    required property string thinking
    required property real thinkingSeconds
    required property bool waiting
    required property bool streaming
    required property bool unfinished
    required property string stats
    required property string note
    required property int branch
    required property int branches
    required property var attachments
    // Null unless the message is being edited.
    required property var editedText

    required property int columnWidth
    required property Chat chat
    required property Draft draft
    required property ChatFinder finder
    required property bool isLast
    required property bool found
    required property bool inside
    required property bool waitingForModel

    property bool unfolded: false

    readonly property bool editing: editedText !== null
    readonly property int inset: fromUser ? 14 : 0
    readonly property int part: attachments[0]?.part ?? 0
    readonly property bool blank: text === "" && thinking === ""

    // Laying out a megabyte would hold up the window for seconds.
    readonly property int longestShown: fromUser ? 6000 : 60000
    readonly property bool folded: text.length > longestShown && !unfolded && !streaming
                                   && (finder.row < 0 || finder.row !== index)

    signal editEnded
    signal insideToggled
    signal branchRequested(int token, int choice)
    signal revealRequested(Item item)

    function startEdit(): void {
        if (!editing)
            chat.keepEdit(index, text);
        (editorLoader.item as MessageEditor)?.takeFocus();
        column.forceLayout();
        revealRequested(editorLoader);
    }

    function focusInside(): void {
        (insideLoader.item as InsideView)?.takeFocus();
    }

    // An edit that is taken replaces this item, so nothing follows it.
    function endEdit(edited: string): void {
        editEnded();
        if (edited === text)
            chat.dropEdit(index);
        else
            draft.sendEdit(index, edited);
    }

    // How far down the match in view is.
    function matchTop(): real {
        column.forceLayout();
        return body.mapToItem(message, 0, marks.currentTop()).y;
    }

    implicitHeight: column.height

    onStreamingChanged: unfolded = true

    HoverHandler {
        id: hover
    }

    Rectangle {
        objectName: "foundMark"
        anchors.fill: column
        anchors.leftMargin: -12
        anchors.rightMargin: -12
        anchors.topMargin: message.fromUser ? 4 : -6
        anchors.bottomMargin: 4
        visible: message.found
        radius: Theme.cardRadius
        color: Theme.accentSoft
    }

    Column {
        id: column

        x: Math.round((message.width - width) / 2)
        width: message.columnWidth
        topPadding: message.fromUser || message.part > 1 ? 16 : 0
        bottomPadding: message.editing ? 16 : 4
        spacing: 4

        OnDemand {
            readonly property int firstRemembered: message.chat.messages.firstRemembered

            width: parent.width
            active: firstRemembered > 0
                    && (firstRemembered === message.index || (message.isLast && firstRemembered > message.index))

            sourceComponent: MemoryMark {
                row: message.index
                isLast: message.isLast
                firstRemembered: message.chat.messages.firstRemembered
            }
        }

        OnDemand {
            width: parent.width
            active: message.attachments.length > 0

            sourceComponent: AttachmentChips {
                attachments: message.attachments
                cited: !message.fromUser
                bottomPadding: cited ? 6 : 0
            }
        }

        OnDemand {
            width: parent.width
            active: message.thinking !== "" && !insideLoader.active

            sourceComponent: ThinkingFold {
                source: message.thinking
                seconds: message.thinkingSeconds
                underWay: message.streaming && message.text === ""
            }
        }

        Item {
            width: parent.width
            height: bubble.height
            visible: message.text !== "" && !message.editing && !insideLoader.active

            Rectangle {
                id: bubble

                anchors.right: parent.right
                width: message.fromUser ? Math.ceil(body.contentWidth) + 2 * message.inset : parent.width
                height: body.height + (message.fromUser ? 18 : 0)
                radius: 16
                color: message.fromUser ? Theme.bubble : "transparent"

                MessageText {
                    id: body

                    // The text keeps to one side of its room, and the bubble is cut to fit it.
                    x: message.fromUser && rightToLeft ? bubble.width - message.inset - width : message.inset
                    y: message.fromUser ? 11 : 0
                    width: message.fromUser ? Math.round(column.width * 0.8) : column.width
                    markdown: !message.fromUser
                    source: insideLoader.active ? "" : message.folded ? message.text.slice(0, message.longestShown) + "…"
                                                                      : message.text

                    FindMarks {
                        id: marks

                        editor: body
                        finder: message.finder
                        row: message.index
                    }
                }
            }
        }

        OnDemand {
            anchors.right: parent.right
            active: message.folded && !message.editing && !insideLoader.active

            sourceComponent: PushButton {
                objectName: "unfold"
                implicitHeight: Theme.scaled(28)
                label: qsTr("Show all %L1 characters").arg(message.text.length)
                onClicked: message.unfolded = true
            }
        }

        OnDemand {
            id: insideLoader

            width: parent.width
            active: message.inside && !message.fromUser && !message.editing

            sourceComponent: InsideView {
                chat: message.chat
                row: message.index
                onBranchRequested: (token, choice) => message.branchRequested(token, choice)
                onRevealRequested: item => message.revealRequested(item)
            }
        }

        OnDemand {
            id: editorLoader

            width: parent.width
            active: message.editing

            sourceComponent: MessageEditor {
                initialText: message.editedText ?? ""
                fromUser: message.fromUser
                onAccepted: text => message.endEdit(text)
                onEdited: text => {
                    message.draft.holdBack();
                    message.chat.keepEdit(message.index, text);
                }
                onRejected: {
                    message.draft.holdBack();
                    message.endEdit(message.text);
                }
            }
        }

        OnDemand {
            width: parent.width
            active: message.streaming && message.blank

            sourceComponent: PromptProgress {
                gauges: message.chat.gauges
                queued: message.waiting
                waitingForModel: message.waitingForModel
            }
        }

        OnDemand {
            width: parent.width
            active: message.note !== "" || (message.unfinished && message.isLast)

            sourceComponent: ReplyNote {
                text: message.note || qsTr("More parts are left.")
                action: !message.unfinished || !message.isLast ? "" : message.blank ? qsTr("Try again") : qsTr("Continue")
                onTriggered: message.chat.continueReply()
            }
        }

        // Takes its room while the reply streams, so that the text holds still when it ends.
        MessageActions {
            anchors.left: parent.left
            anchors.leftMargin: message.fromUser ? 0 : -6
            width: parent.width
            visible: !message.editing
            chat: message.chat
            row: message.index
            fromUser: message.fromUser
            source: message.text
            stats: message.stats
            branch: message.branch
            branches: message.branches
            streaming: message.streaming
            hovered: hover.hovered
            thinking: message.streaming && !message.waiting && message.thinking !== "" && message.text === ""
            inside: message.inside
            part: message.part
            onInsideToggled: message.insideToggled()
            onEditRequested: message.startEdit()
        }
    }
}
