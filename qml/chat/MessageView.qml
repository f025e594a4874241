// qmllint disable unqualified

import QtQuick
import Parlor

Item {
    id: message

    required property int index
    required property string role
    required property PartList parts
    required property string text
    required property bool wordless
    required property bool awaited
    required property bool thinking
    required property real thinkingSeconds
    required property bool waiting
    required property bool streaming
    required property bool unfinished
    required property string stats
    required property string note
    required property int branch
    required property int branches
    required property int instalment
    // Null unless the message is being edited.
    required property var editedText

    required property int columnWidth
    required property Chat chat
    required property Outbox outbox
    required property ChatFinder finder
    required property bool isLast
    required property bool found
    required property bool inside
    required property bool waitingForModel

    property bool unfolded: false

    readonly property bool fromUser: role === "user"
    readonly property bool editing: editedText !== null

    signal editEnded
    signal insideToggled
    signal removalRequested
    signal otherModelRequested
    signal comparisonRequested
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
            outbox.sendEdit(index, edited);
    }

    // How far down the match in view is.
    function matchTop(): real {
        column.forceLayout();
        for (let row = 0; row < partViews.count; ++row) {
            const view = (partViews.itemAt(row) as Loader).item as TextPart;
            if (view?.hasMatchInView())
                return view.matchTopIn(message);
        }
        return 0;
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
        topPadding: message.fromUser || message.instalment > 1 ? 16 : 0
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

        Repeater {
            id: partViews

            model: message.parts

            delegate: OnDemand {
                id: part

                required property string kind
                required property var content
                required property bool settled
                required property string textBefore

                readonly property Component documentView: AttachmentChips {
                    attachments: part.content
                    cited: !message.fromUser
                    bottomPadding: cited ? 6 : 0
                }

                readonly property Component thinkingView: ThinkingPart {
                    source: part.content
                    seconds: part.settled ? 0 : message.thinkingSeconds
                    underWay: message.thinking && !part.settled
                }

                readonly property Component callView: CallPart {
                    call: part.content
                    onAnswered: consent => {
                        message.editEnded();
                        message.chat.tools.answer(message.index, call.number, consent);
                    }
                }

                readonly property Component textView: TextPart {
                    source: part.content
                    textBefore: part.textBefore
                    fromUser: message.fromUser
                    mayFold: !message.unfolded && !message.streaming
                             && (message.finder.row < 0 || message.finder.row !== message.index)
                    finder: message.finder
                    row: message.index
                    onUnfoldRequested: message.unfolded = true
                }

                width: column.width
                // The tokens stand in for the words of the model's last round, and the editor for the text.
                active: kind === "document" || settled || !insideLoader.active
                visible: active && !(kind === "text" && message.editing)
                sourceComponent: part[kind + "View"]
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
                    message.outbox.holdBack();
                    message.chat.keepEdit(message.index, text);
                }
                onRejected: {
                    message.outbox.holdBack();
                    message.endEdit(message.text);
                }
            }
        }

        OnDemand {
            width: parent.width
            active: message.awaited

            sourceComponent: PromptProgress {
                gauges: message.chat.gauges
                queued: message.waiting
                startingTools: message.chat.tools.starting
                waitingForModel: message.waitingForModel
            }
        }

        OnDemand {
            width: parent.width
            active: message.note !== "" || (message.unfinished && message.isLast)

            sourceComponent: ReplyNote {
                text: message.note || qsTr("More parts are left.")
                action: !message.unfinished || !message.isLast ? "" : message.wordless ? qsTr("Try again") : qsTr("Continue")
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
            thinking: message.thinking && !message.waiting
            inside: message.inside
            instalment: message.instalment
            onInsideToggled: message.insideToggled()
            onEditRequested: message.startEdit()
            onOtherModelRequested: message.otherModelRequested()
            onComparisonRequested: message.comparisonRequested()
            onRemovalRequested: message.removalRequested()
        }

        OnDemand {
            width: parent.width
            active: message.fromUser && message.isLast && !message.editing

            sourceComponent: ReplyNote {
                text: qsTr("This message has no reply.")
                action: qsTr("Answer it")
                onTriggered: message.chat.continueReply()
            }
        }
    }
}
