import QtQuick
import QtQuick.Controls.Basic
import Parlor

FocusScope {
    id: composer

    required property Chat chat
    required property Outbox outbox
    required property Settings settings
    required property bool canToggleThinking
    required property int maximumHeight

    // Until then the empty field must not replace the saved text.
    property bool ready: false

    readonly property bool blank: chat.unsentText.trim() === "" && !chips.filled
    readonly property bool stops: chat.replying && blank

    signal serversRequested
    // The text has nothing to undo.
    signal undoRequested

    function type(text: string): void {
        input.forceActiveFocus();
        input.insert(input.cursorPosition, text);
    }

    function showUnsentText(): void {
        if (input.text !== chat.unsentText) {
            input.text = chat.unsentText;
            input.cursorPosition = input.length;
        }
        ready = true;
    }

    function send(): void {
        brief.restart();
        outbox.send();
    }

    function enter(modifiers: int): void {
        if (input.preeditText !== "") {
            Qt.inputMethod.commit(); // qmllint disable
        } else if (modifiers & Qt.ShiftModifier) {
            input.remove(input.selectionStart, input.selectionEnd);
            input.insert(input.cursorPosition, "\n");
        } else {
            send();
        }
    }

    implicitHeight: field.anchors.topMargin - 1
                    + Math.min(Math.max(input.implicitHeight + 2, Theme.controlHeight + 20), maximumHeight)

    SizeWarning {
        id: warning

        width: parent.width
        outbox: composer.outbox
        onAnswered: input.forceActiveFocus()
    }

    Caption {
        id: wait

        width: parent.width
        leftPadding: 4
        visible: composer.outbox.waiting && !brief.running
        text: qsTr("The message will be sent once it is known to fit the context, unless you change it.")

        // Most waits are too short to mention.
        Timer {
            id: brief

            interval: 400
        }
    }

    Card {
        id: card

        anchors.fill: parent
        anchors.topMargin: warning.visible ? warning.height + 8 : wait.visible ? wait.height + 6 : 0
        radius: 16
        border.color: input.activeFocus ? Theme.faint : Theme.outline
    }

    Flickable {
        id: shelf

        anchors.top: card.top
        anchors.topMargin: 6
        width: parent.width
        height: Math.min(contentHeight, composer.maximumHeight / 2)
        contentHeight: chips.height + 8
        visible: chips.filled
        boundsBehavior: Flickable.StopAtBounds
        clip: true

        // The newest chip is the one to see.
        onContentHeightChanged: contentY = Math.max(contentHeight - composer.maximumHeight / 2, 0)

        ScrollBar.vertical: ThinScrollBar {}

        AttachmentChips {
            id: chips

            x: 10
            y: 4
            width: shelf.width - 20
            attachments: composer.outbox.files.attachments
            unsentFiles: composer.outbox.files
            onFinished: input.forceActiveFocus()
        }
    }

    Flickable {
        id: field

        anchors.fill: parent
        anchors.margins: 1
        anchors.topMargin: chips.filled ? shelf.y + shelf.height - 6 : card.y + 1
        anchors.leftMargin: attach.width + tools.width + 14
        anchors.rightMargin: Theme.controlHeight + (think.visible ? 18 + think.width : 14)
        boundsBehavior: Flickable.StopAtBounds
        clip: true

        ScrollBar.vertical: ThinScrollBar {}

        TextArea.flickable: TextBox {
            id: input

            objectName: "composer"
            unsentFiles: composer.outbox.files
            padding: 15
            leftPadding: 4
            rightPadding: 4
            focus: true
            font.pixelSize: Theme.readingSize
            placeholderText: qsTr("Write a message…")
            Accessible.name: qsTr("Message")
            Component.onCompleted: composer.showUnsentText()
            onTextChanged: {
                if (composer.ready)
                    composer.chat.unsentText = text;
            }
            Keys.onPressed: event => {
                if (event.matches(StandardKey.Undo) && !canUndo)
                    composer.undoRequested();
                event.accepted = event.matches(StandardKey.Paste) && composer.outbox.files.paste();
            }
            Keys.onReturnPressed: event => composer.enter(event.modifiers)
            Keys.onEnterPressed: event => composer.enter(event.modifiers)
        }
    }

    AttachButton {
        id: attach

        anchors.left: parent.left
        anchors.bottom: parent.bottom
        anchors.margins: 10
        unsentFiles: composer.outbox.files
        onFinished: input.forceActiveFocus()
    }

    ToolsButton {
        id: tools

        anchors.left: attach.right
        anchors.bottom: attach.bottom
        choice: composer.chat.tools
        onFinished: input.forceActiveFocus()
        onServersRequested: composer.serversRequested()
    }

    PushButton {
        id: think

        objectName: "think"
        anchors.right: parent.right
        anchors.rightMargin: Theme.controlHeight + 16
        anchors.bottom: parent.bottom
        anchors.bottomMargin: 10
        visible: composer.canToggleThinking
        flat: true
        checked: composer.settings.thinking
        iconName: "bulb"
        label: checked ? qsTr("Thinking on") : qsTr("Thinking off")
        hint: qsTr("Thinking first is slower, and better for hard questions")
        onClicked: composer.settings.thinking = !composer.settings.thinking
    }

    PushButton {
        anchors.right: parent.right
        anchors.bottom: parent.bottom
        anchors.margins: 10
        radius: 10
        highlighted: true
        enabled: composer.chat.replying || !composer.blank
        iconName: composer.stops ? "stop" : "up"
        hint: composer.stops ? qsTr("Stop (Esc)") : qsTr("Send (Enter)")
        onClicked: composer.stops ? composer.chat.stop() : composer.send()
    }

    Connections {
        target: composer.chat

        function onUnsentTextChanged(): void {
            composer.showUnsentText();
        }
    }
}
