pragma ComponentBehavior: Bound

import QtQuick
import Parlor

// Asks which model should write another version of a reply.
Sheet {
    id: sheet

    required property Chat chat
    required property LocalModels local

    property int row

    signal libraryRequested

    function askFor(reply: int): void {
        row = reply;
        search.clear();
        local.filter = "";
        open();
        search.forceActiveFocus();
    }

    function choose(index: int): void {
        const path = local.pathToOpen(index);
        close();
        chat.regenerate(row, path);
    }

    title: qsTr("Regenerate with another model")
    width: Math.min(Theme.scaled(520), parent.width - 48)
    height: Math.min(Theme.scaled(420), parent.height - 48)

    onClosed: local.filter = ""

    LineField {
        id: search

        width: parent.width
        placeholderText: qsTr("Search your models")
        Accessible.name: placeholderText
        onTextEdited: {
            sheet.local.filter = text;
            list.currentIndex = 0;
        }
        onAccepted: if (list.currentItem?.enabled) sheet.choose(list.currentIndex)
        Keys.onUpPressed: list.decrementCurrentIndex()
        Keys.onDownPressed: list.incrementCurrentIndex()
    }

    ScrollingList {
        id: list

        width: parent.width
        anchors.top: search.bottom
        anchors.bottom: more.top
        anchors.margins: 10
        model: sheet.visible ? sheet.local : null
        Accessible.role: Accessible.List
        Accessible.name: qsTr("Models on this computer")

        delegate: PickerRow {
            required property int index
            required property string name
            required property string status
            required property bool current
            required property bool canChat

            objectName: "otherModel"
            width: list.width
            enabled: canChat
            opacity: canChat ? 1 : 0.5
            highlighted: index === list.currentIndex && canChat
            label: name
            aside: current ? qsTr("Loaded") : status
            iconName: "model"
            onClicked: sheet.choose(index)
        }
    }

    Caption {
        anchors.centerIn: list
        visible: list.count === 0
        text: qsTr("No model on this computer has these words.")
    }

    Caption {
        anchors.left: parent.left
        anchors.right: more.left
        anchors.rightMargin: 12
        anchors.verticalCenter: more.verticalCenter
        text: qsTr("The reply stays as an earlier version, and the chat goes on with the model that you choose.")
    }

    PushButton {
        id: more

        anchors.right: parent.right
        anchors.bottom: parent.bottom
        label: qsTr("More models…")
        onClicked: {
            sheet.close();
            sheet.libraryRequested();
        }
    }
}
