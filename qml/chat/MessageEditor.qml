import QtQuick
import QtQuick.Layouts
import Parlor

Card {
    id: editor

    required property string initialText
    required property bool fromUser
    property bool ready: false

    signal accepted(string text)
    signal rejected
    signal edited(string text)

    function takeFocus(): void {
        input.forceActiveFocus();
    }

    function enter(event: var): void {
        if (input.preeditText !== "" || (event.modifiers & Qt.ShiftModifier))
            event.accepted = false;
        else
            accepted(input.text);
    }

    implicitHeight: input.height + buttons.height + 10
    radius: 16
    border.color: Theme.accent

    Component.onCompleted: {
        input.text = initialText;
        input.cursorPosition = input.length;
        ready = true;
    }

    TextBox {
        id: input

        objectName: "messageEditor"
        width: parent.width
        padding: 14
        font.pixelSize: Theme.readingSize
        Accessible.name: qsTr("Edit the message")
        onTextChanged: {
            if (editor.ready)
                editor.edited(text);
        }
        Keys.onShortcutOverride: event => event.accepted = event.key === Qt.Key_Escape
        Keys.onEscapePressed: editor.rejected()
        Keys.onReturnPressed: event => editor.enter(event)
        Keys.onEnterPressed: event => editor.enter(event)
    }

    RowLayout {
        id: buttons

        anchors.left: parent.left
        anchors.leftMargin: 14
        y: input.height
        width: parent.width - 24

        Caption {
            Layout.fillWidth: true
            text: qsTr("The earlier version is kept.")
        }

        PushButton {
            flat: true
            label: qsTr("Cancel")
            onClicked: editor.rejected()
        }

        PushButton {
            highlighted: true
            enabled: input.text.trim() !== ""
            label: editor.fromUser ? qsTr("Send") : qsTr("Save")
            onClicked: editor.accepted(input.text)
        }
    }
}
