import QtQuick
import QtQuick.Layouts
import Parlor

Column {
    id: row

    required property int index
    required property string title
    required property string markedTitle
    required property string excerpt
    required property string whereabouts
    required property string heading
    required property bool selected

    required property bool isOpen
    required property bool hasKeyboard
    // Some chat is selected, so each shows whether it is.
    required property bool selecting

    readonly property bool renaming: field.visible

    signal clicked(int modifiers)
    signal menuRequested(Item beside)
    signal renamed(string title)

    // The list has escaped all but the marks of its matches.
    function coloured(marked: string): string {
        return marked.replace(/<b>(.*?)<\/b>/g, `<b><font color="${Theme.accent}">$1</font></b>`);
    }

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
    Accessible.selectable: true
    Accessible.selected: selected

    Caption {
        objectName: "heading"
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
        color: row.selected ? Theme.accentSoft : row.isOpen ? Theme.press
             : mouse.containsMouse || more.hovered ? Theme.hover : "transparent"
        border.width: row.hasKeyboard ? 1 : 0
        border.color: Theme.accent

        MouseArea {
            id: mouse

            anchors.fill: parent
            hoverEnabled: true
            acceptedButtons: Qt.LeftButton | Qt.RightButton
            onClicked: event => event.button === Qt.RightButton ? row.menuRequested(more) : row.clicked(event.modifiers)
        }

        Tick {
            id: tick

            anchors.left: parent.left
            anchors.leftMargin: 8
            y: Math.round((Theme.controlHeight - height) / 2)
            visible: row.selecting
            ticked: row.selected
        }

        ColumnLayout {
            id: labels

            anchors.left: parent.left
            anchors.leftMargin: row.selecting ? tick.width + 16 : 10
            anchors.verticalCenter: parent.verticalCenter
            width: parent.width - anchors.leftMargin - (more.visible ? more.width + 4 : 10)
            spacing: 2

            PlainLabel {
                objectName: "chatTitle"
                Layout.fillWidth: true
                text: row.markedTitle ? row.coloured(row.markedTitle) : row.title
                textFormat: row.markedTitle ? Text.StyledText : Text.PlainText
                elide: Text.ElideRight
                Accessible.name: row.title
            }

            Caption {
                objectName: "excerpt"
                Layout.fillWidth: true
                visible: text !== ""
                text: row.coloured(row.excerpt)
                textFormat: Text.StyledText
                maximumLineCount: 2
                elide: Text.ElideRight
                Accessible.name: row.excerpt.replace(/<\/?b>/g, "")
            }

            Caption {
                objectName: "whereabouts"
                Layout.fillWidth: true
                visible: text !== ""
                text: row.whereabouts
                font.pixelSize: Theme.scaled(11)
                wrapMode: Text.NoWrap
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
            visible: row.markedTitle === "" && !row.selecting && (row.isOpen || mouse.containsMouse || hovered)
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
                if (!activeFocus && visible && !menuOpen) {
                    visible = false;
                    row.renamed(text);
                }
            }
        }
    }
}
