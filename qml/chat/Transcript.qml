pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Controls.Basic
import Parlor

Item {
    id: transcript

    required property Chat chat
    required property ChatFinder finder
    required property bool waitingForModel
    required property int columnWidth

    readonly property bool empty: list.count === 0
    // The view stays at the end until the user scrolls away from it.
    property bool following: true
    // The message that a search led to.
    property int foundRow: -1

    signal editEnded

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
            finder: transcript.finder
            found: index === transcript.foundRow
            isLast: index === list.count - 1
            waitingForModel: transcript.waitingForModel
            onEditEnded: transcript.editEnded()
        }

        ScrollBar.vertical: ThinScrollBar {
            id: scrollBar
        }
    }

    Connections {
        target: transcript.chat

        function onEndWanted(): void {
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

    Connections {
        target: transcript.finder

        function onMoved(): void {
            transcript.foundRow = -1;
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
        visible: !transcript.following
        radius: 16
        iconName: "down"
        hint: qsTr("Go to the latest")
        onClicked: transcript.resumeFollowing()
    }
}
