import QtQuick
import Parlor

// Asks where an export goes, and has it written.
Loader {
    id: exporter

    required property ChatList chats

    // 0 for all of them.
    property double chat
    property int format

    signal finished

    function askForOne(wanted: int): void {
        format = wanted;
        ask(chats.exporter.nameFor(chat, wanted));
    }

    function askForAll(): void {
        chat = 0;
        ask(qsTr("Parlor chats %1.zip").arg(Qt.formatDate(new Date(), "yyyy-MM-dd")));
    }

    function ask(name: string): void {
        active = true;
        (item as FileChooser).choose(chats.exporter.folder(), name);
    }

    function write(path: string): void {
        if (chat === 0)
            chats.transfers.exportAll(path);
        else
            chats.exporter.write(chat, format, path);
    }

    active: false

    // qmllint disable unqualified
    sourceComponent: FileChooser {
        saves: true
        title: exporter.chat === 0 ? qsTr("Export all chats") : qsTr("Export the chat")
        action: qsTr("Export")
        advice: exporter.chat === 0 ? qsTr("One ZIP with every chat and project, which Parlor imports whole.")
              : exporter.format === ChatExporter.Json ? qsTr("JSON has every branch, and can be imported again.")
              : qsTr("It has the branch in view.")
        onPicked: path => exporter.write(path)
        onClosed: exporter.finished()
    }
    // qmllint enable unqualified
}
