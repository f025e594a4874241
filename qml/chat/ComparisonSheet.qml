import QtQuick
import Parlor

// Two versions of a reply, side by side. One that is being written grows here too.
Sheet {
    id: sheet

    required property Chat chat

    property int row
    property int versionInChat
    // As Chat.versionsOf gives them.
    property var versions: []

    function compare(reply: int, version: int): void {
        row = reply;
        versionInChat = version;
        versions = chat.versionsOf(row);
        first.shown = Math.max(version - 1, 0);
        second.shown = first.shown + 1;
        open();
    }

    function keep(version: int): void {
        close();
        if (version !== versionInChat)
            chat.stepBranch(row, version - versionInChat);
    }

    title: qsTr("Compare replies")
    width: Math.min(2 * Theme.readingWidth, parent.width - 32)
    height: parent.height - 32
    padding: 16

    onClosed: versions = []

    ComparedReply {
        id: first

        anchors.left: parent.left
        width: Math.floor(parent.width / 2) - 6
        height: parent.height
        versions: sheet.versions
        inChat: shown === sheet.versionInChat
        onKept: sheet.keep(shown)
    }

    ComparedReply {
        id: second

        anchors.right: parent.right
        width: first.width
        height: parent.height
        versions: sheet.versions
        inChat: shown === sheet.versionInChat
        onKept: sheet.keep(shown)
    }

    Connections {
        target: sheet.chat
        enabled: sheet.visible

        function onReplyChanged(): void {
            sheet.versions = sheet.chat.versionsOf(sheet.row);
        }

        function onSwitched(): void {
            sheet.close();
        }
    }
}
