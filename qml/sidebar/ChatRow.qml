import QtQuick
import QtQuick.Layouts
import Parlor

Column {
    id: row

    required property int index
    required property string title
    required property bool pinned
    required property string excerpt
    required property string heading

    required property bool isOpen
    required property bool hasKeyboard

    readonly property bool renaming: field.visible

    signal opened
    signal menuRequested(Item beside)
    signal renamed(string title)

    function startRenaming(): void {
        field.text = title;
        field.visible = true;
        field.selectAll();
        field.forceActiveFocus();
    }

    // A column has no height until it has a width, and the list would make a row for every chat to fill itself.
    height: Math.max(implicitHeight, Theme.controlHeight)
    Accessible.role: Accessible.ListItem
    Accessible.name: title

    Caption {
        width: row.width
        visible: text !== ""
        leftPadding: 10
        rightPadding: 10
        topPadding: 12
        bottomPadding: 4
        text: row.heading
        font.weight: Font.Medium
    }

    Rectangle {
        objectName: "chatRow"
        width: row.width
        height: Math.max(labels.height + 14, Theme.controlHeight)
        radius: Theme.radius
        color: row.isOpen ? Theme.press : mouse.containsMouse || more.hovered ? Theme.hover : "transparent"
        border.width: row.hasKeyboard ? 1 : 0
        border.color: Theme.accent

        MouseArea {
            id: mouse

            anchors.fill: parent
            hoverEnabled: true
            acceptedButtons: Qt.LeftButton | Qt.RightButton
            onClicked: event => event.button === Qt.RightButton ? row.menuRequested(more) : row.opened()
        }

        ColumnLayout {
            id: labels

            anchors.left: parent.left
            anchors.leftMargin: 10
            anchors.verticalCenter: parent.verticalCenter
            width: parent.width - (more.visible ? more.width + 14 : 20)
            spacing: 2

            PlainLabel {
                objectName: "chatTitle"
                Layout.fillWidth: true
                text: row.title
                elide: Text.ElideRight
            }

            Caption {
                Layout.fillWidth: true
                visible: text !== ""
                text: row.excerpt
                maximumLineCount: 2
                elide: Text.ElideRight
            }
        }

        PushButton {
            id: more

            objectName: "chatMenu"
            anchors.right: parent.right
            anchors.rightMargin: 2
            anchors.verticalCenter: parent.verticalCenter
            implicitHeight: Theme.scaled(28)
            visible: row.excerpt === "" && (row.isOpen || mouse.containsMouse || hovered)
            focusPolicy: Qt.NoFocus
            flat: true
            iconName: "more"
            Accessible.name: qsTr("Actions for this chat")
            onClicked: row.menuRequested(more)
        }

        LineField {
            id: field

            width: parent.width
            visible: false
            Accessible.name: qsTr("Title")
            Keys.onShortcutOverride: event => event.accepted = event.key === Qt.Key_Escape
            Keys.onEscapePressed: {
                text = row.title;
                focus = false;
            }
            Keys.onReturnPressed: focus = false
            Keys.onEnterPressed: focus = false
            onActiveFocusChanged: {
                if (!activeFocus && visible) {
                    visible = false;
                    row.renamed(text);
                }
            }
        }
    }
}
