import QtQuick
import Parlor

// Asks where a chat's export goes, and writes it.
Loader {
    id: exporter

    required property ChatList chats

    property double chat
    property int format

    signal finished

    function take(row: int): void {
        chat = chats.chatAt(row);
    }

    function ask(wanted: int): void {
        format = wanted;
        active = true;
        (item as FileChooser).choose(chats.exportFolder(), chats.exportName(chat, wanted));
    }

    active: false

    // qmllint disable unqualified
    sourceComponent: FileChooser {
        saves: true
        title: qsTr("Export the chat")
        action: qsTr("Export")
        advice: exporter.format === ChatList.Json ? qsTr("JSON has every branch, and can be imported again.")
                                                  : qsTr("Markdown has the branch in view.")
        onPicked: path => exporter.chats.exportChat(exporter.chat, exporter.format, path)
        onClosed: exporter.finished()
    }
    // qmllint enable unqualified
}
