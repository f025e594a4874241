pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Controls.Basic
import Parlor

Item {
    id: transcript

    required property Chat chat
    required property Outbox outbox
    required property ChatFinder finder
    required property bool waitingForModel
    required property int columnWidth

    readonly property bool empty: list.count === 0
    // The view stays at the end until the user scrolls away from it.
    property bool following: true
    // The message that a search led to.
    property int foundRow: -1
    // The reply that shows its tokens. It stays so for that row's other versions.
    property int insideRow: -1

    readonly property Item focused: Window.activeFocusItem

    signal editEnded
    signal otherModelRequested(int row)
    signal comparisonRequested(int row, int version)

    function lookInside(row: int): void {
        insideRow = row;
        list.forceLayout();
        (list.itemAtIndex(row) as MessageView)?.focusInside();
    }

    function toggleInside(row: int): void {
        if (row !== insideRow) {
            lookInside(row);
        } else {
            insideRow = -1;
            editEnded();
        }
    }

    function branchFrom(row: int, token: int, choice: int): void {
        chat.branchFrom(row, token, choice);
        lookInside(row);
    }

    function remove(row: int): void {
        if (justRemoved.running)
            return;
        justRemoved.start();
        editEnded();
        chat.removal.remove(row);
    }

    // For the keys that act on the end of the chat.
    function fromEnd(rows: int): MessageView {
        const row = Math.max(list.count - 1 - rows, 0);
        reveal(row, ListView.Contain);
        return list.itemAtIndex(row) as MessageView;
    }

    function turnPage(direction: int): void {
        scroller.scrollBy(direction * list.height * 0.85);
    }

    function noteScroll(): void {
        following = list.originY + list.contentHeight - list.height - list.contentY < 8;
    }

    function follow(): void {
        if (following && !scrollBar.pressed && !list.moving)
            list.positionViewAtEnd();
    }

    function resumeFollowing(): void {
        following = true;
        follow();
    }

    function reveal(row: int, mode: int): void {
        following = false;
        list.forceLayout();
        list.positionViewAtIndex(row, mode);
        noteScroll();
    }

    function revealMatch(): void {
        following = false;
        if (!list.itemAtIndex(finder.row))
            list.positionViewAtIndex(finder.row, ListView.Beginning);
        const message = list.itemAtIndex(finder.row) as MessageView;
        const offset = message ? message.y + message.matchTop() - list.contentY : 0;
        if (offset < 24 || offset > list.height - 72)
            scroller.scrollBy(offset - list.height / 3);
        noteScroll();
    }

    // What Tab reaches comes into sight. A text that is clicked holds still.
    onFocusedChanged: {
        if (!hover.hovered || !(focused instanceof TextEdit))
            scroller.reveal(focused, 8);
    }

    // The next message slides under the second half of a double click.
    Timer {
        id: justRemoved

        interval: 400
    }

    HoverHandler {
        id: hover
    }

    ReplyShortcuts {
        enabled: !transcript.empty
        chat: transcript.chat
        lastRow: list.count - 1
        onInsideToggled: {
            if (transcript.insideRow < 0)
                transcript.resumeFollowing();
            transcript.toggleInside(transcript.insideRow < 0 ? lastRow : transcript.insideRow);
        }
        onEditRequested: transcript.fromEnd(1)?.startEdit()
        onCopyRequested: Clipboard.copy(transcript.fromEnd(0)?.text ?? "")
    }

    ListView {
        id: list

        objectName: "transcript"
        anchors.fill: parent
        model: transcript.chat.messages
        clip: true
        pixelAligned: true
        boundsBehavior: Flickable.StopAtBounds
        currentIndex: -1
        cacheBuffer: 2000

        onContentHeightChanged: transcript.follow()
        onHeightChanged: transcript.follow()
        onCountChanged: transcript.follow()
        onContentYChanged: {
            if (scrollBar.pressed || moving)
                transcript.noteScroll();
        }

        delegate: MessageView {
            width: list.width
            columnWidth: transcript.columnWidth
            chat: transcript.chat
            outbox: transcript.outbox
            finder: transcript.finder
            found: index === transcript.foundRow
            inside: index === transcript.insideRow
            isLast: index === list.count - 1
            waitingForModel: transcript.waitingForModel
            onEditEnded: transcript.editEnded()
            onInsideToggled: transcript.toggleInside(index)
            onRemovalRequested: transcript.remove(index)
            onOtherModelRequested: transcript.otherModelRequested(index)
            onComparisonRequested: transcript.comparisonRequested(index, branch)
            onBranchRequested: (token, choice) => transcript.branchFrom(index, token, choice)
            onRevealRequested: item => scroller.reveal(item, 24)
        }

        ScrollBar.vertical: ThinScrollBar {
            id: scrollBar
        }
    }

    Connections {
        target: transcript.chat

        function onChatChanged(): void {
            transcript.insideRow = -1;
        }

        function onMessagesReplaced(): void {
            transcript.insideRow = -1;
            transcript.foundRow = -1;
        }

        function onEndWanted(): void {
            if (transcript.insideRow >= list.count)
                transcript.insideRow = -1;
            transcript.foundRow = -1;
            transcript.resumeFollowing();
        }

        function onBranchStepped(row: int): void {
            transcript.foundRow = -1;
            transcript.reveal(row, ListView.Contain);
        }

        function onMessageFound(row: int): void {
            transcript.foundRow = row;
            transcript.reveal(row, ListView.Beginning);
        }
    }

    // Left to itself, the list would fill a screen with the new chat's first messages before it went to the last.
    Connections {
        target: transcript.chat.messages

        function onModelAboutToBeReset(): void {
            list.model = null;
        }

        function onModelReset(): void {
            transcript.following = false;
            list.displayMarginEnd = -list.height;
            list.model = transcript.chat.messages;
            list.displayMarginEnd = 0;
            list.positionViewAtEnd();
            transcript.following = true;
        }
    }

    Connections {
        target: transcript.finder

        function onMoved(): void {
            transcript.foundRow = -1;
            transcript.insideRow = -1;
            transcript.revealMatch();
        }
    }

    WheelScroller {
        id: scroller

        view: list
        onScrolled: transcript.noteScroll()
    }

    PushButton {
        objectName: "latestButton"
        anchors.horizontalCenter: parent.horizontalCenter
        anchors.bottom: parent.bottom
        anchors.bottomMargin: 12
        visible: !transcript.following && !list.atYEnd
        radius: 16
        iconName: "down"
        hint: qsTr("Go to the latest")
        onClicked: transcript.resumeFollowing()
    }
}
