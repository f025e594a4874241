import QtQuick
import QtQuick.Layouts
import Parlor

// Takes no room until Ctrl+F opens it.
Rectangle {
    id: bar

    required property MessageList messages
    // What the search of the chats has led to, which is marked while the bar is closed.
    required property string found
    required property int foundRow
    readonly property alias finder: finder

    signal closed

    function open(): void {
        visible = true;
        field.forceActiveFocus();
        field.selectAll();
    }

    function close(): void {
        visible = false;
        closed();
    }

    function step(direction: int): void {
        if (visible)
            finder.step(direction);
        else
            open();
    }

    objectName: "findBar"
    visible: false
    height: visible ? row.implicitHeight + 12 : 0
    color: Theme.panel

    Keys.onShortcutOverride: event => event.accepted = event.key === Qt.Key_Escape
    Keys.onEscapePressed: close()

    ChatFinder {
        id: finder

        messages: bar.messages
        query: bar.visible ? field.text : bar.found
        startRow: bar.foundRow
    }

    RowLayout {
        id: row

        anchors.centerIn: parent
        width: Math.min(Theme.readingWidth, parent.width - 2 * Theme.margin)
        spacing: 2

        LineField {
            id: field

            objectName: "find"
            Layout.fillWidth: true
            placeholderText: qsTr("Find in this chat")
            Accessible.name: placeholderText
            Keys.onReturnPressed: event => finder.step(event.modifiers & Qt.ShiftModifier ? -1 : 1)
            Keys.onEnterPressed: event => finder.step(event.modifiers & Qt.ShiftModifier ? -1 : 1)
        }

        Caption {
            objectName: "findCount"
            Layout.preferredWidth: Math.max(implicitWidth + 16, 7 * Theme.smallSize)
            horizontalAlignment: Text.AlignHCenter
            wrapMode: Text.NoWrap
            text: finder.count > 0 ? qsTr("%L1 of %L2").arg(finder.current + 1).arg(finder.count)
                                   : finder.query === "" || finder.searching ? "" : qsTr("No matches")
        }

        PushButton {
            flat: true
            enabled: finder.count > 0
            iconName: "up"
            hint: qsTr("Previous match (Shift+Enter)")
            onClicked: finder.step(-1)
        }

        PushButton {
            flat: true
            enabled: finder.count > 0
            iconName: "down"
            hint: qsTr("Next match (Enter)")
            onClicked: finder.step(1)
        }

        PushButton {
            flat: true
            iconName: "close"
            hint: qsTr("Close (Esc)")
            onClicked: bar.close()
        }
    }

    Rule {
        anchors.bottom: parent.bottom
        width: parent.width
    }

    Shortcut {
        sequence: "Ctrl+F"
        onActivated: bar.open()
    }

    Shortcut {
        sequence: "F3"
        onActivated: bar.step(1)
    }

    Shortcut {
        sequence: "Shift+F3"
        onActivated: bar.step(-1)
    }
}
