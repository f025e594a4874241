import QtQuick
import QtQuick.Controls.Basic
import Parlor

FocusScope {
    id: composer

    required property Chat chat
    required property Draft draft
    required property Settings settings
    required property bool canToggleThinking
    required property int maximumHeight

    // Until then the empty field must not replace a saved draft.
    property bool ready: false

    readonly property bool blank: chat.draft.trim() === "" && !chips.filled
    readonly property bool stops: chat.replying && blank

    function type(text: string): void {
        input.forceActiveFocus();
        input.insert(input.cursorPosition, text);
    }

    function showDraft(): void {
        if (input.text !== chat.draft) {
            input.text = chat.draft;
            input.cursorPosition = input.length;
        }
        ready = true;
    }

    function enter(modifiers: int): void {
        if (input.preeditText !== "") {
            Qt.inputMethod.commit(); // qmllint disable
        } else if (modifiers & Qt.ShiftModifier) {
            input.remove(input.selectionStart, input.selectionEnd);
            input.insert(input.cursorPosition, "\n");
        } else {
            draft.send();
        }
    }

    implicitHeight: field.anchors.topMargin + Math.min(Math.max(input.implicitHeight + 2, 52), maximumHeight) - 1

    SizeWarning {
        id: warning

        width: parent.width
        draft: composer.draft
        onAnswered: input.forceActiveFocus()
    }

    Card {
        id: card

        anchors.fill: parent
        anchors.topMargin: warning.visible ? warning.height + 8 : 0
        radius: 16
        border.color: input.activeFocus ? Theme.faint : Theme.outline
    }

    AttachmentChips {
        id: chips

        x: 10
        y: card.y + 10
        width: parent.width - 20
        attachments: composer.draft.attachments
        draft: composer.draft
        onFinished: input.forceActiveFocus()
    }

    Flickable {
        id: field

        anchors.fill: parent
        anchors.margins: 1
        anchors.topMargin: chips.filled ? chips.y + chips.height : card.y + 1
        anchors.rightMargin: think.visible ? 50 + think.width : 46
        boundsBehavior: Flickable.StopAtBounds
        clip: true

        ScrollBar.vertical: ThinScrollBar {}

        TextArea.flickable: TextBox {
            id: input

            objectName: "composer"
            padding: 15
            leftPadding: 16
            focus: true
            font.pixelSize: Theme.readingSize
            placeholderText: qsTr("Write a message…")
            Accessible.name: qsTr("Message")
            Component.onCompleted: composer.showDraft()
            onTextChanged: {
                if (composer.ready)
                    composer.chat.draft = text;
            }
            Keys.onPressed: event => event.accepted = event.matches(StandardKey.Paste) && composer.draft.paste()
            Keys.onReturnPressed: event => composer.enter(event.modifiers)
            Keys.onEnterPressed: event => composer.enter(event.modifiers)
        }
    }

    PushButton {
        id: think

        objectName: "think"
        anchors.right: parent.right
        anchors.rightMargin: 48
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
        onClicked: composer.stops ? composer.chat.stop() : composer.draft.send()
    }

    Connections {
        target: composer.chat

        function onDraftChanged(): void {
            composer.showDraft();
        }
    }
}
