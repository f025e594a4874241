pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Parlor

Sheet {
    id: sheet

    // Each is a heading, and then pairs of an action and its keys.
    readonly property var groups: [
        [qsTr("Writing"),
         [qsTr("Send"), qsTr("Enter")],
         [qsTr("Start a new line"), qsTr("Shift+Enter")],
         [qsTr("Attach files"), qsTr("Alt+A")],
         [qsTr("Choose tools"), qsTr("Alt+T")],
         [qsTr("Stop the reply, or leave a panel"), qsTr("Esc")]],
        [qsTr("The last reply"),
         [qsTr("End the thinking, and answer now"), qsTr("Ctrl+.")],
         [qsTr("Regenerate"), qsTr("Ctrl+R")],
         [qsTr("Continue"), qsTr("Alt+C")],
         [qsTr("Previous or next version"), qsTr("Alt+Left, Alt+Right")],
         [qsTr("Copy"), qsTr("Ctrl+Shift+C")],
         [qsTr("Edit the message before it"), qsTr("Alt+E")],
         [qsTr("Look inside"), qsTr("Ctrl+I")]],
        [qsTr("Inside a reply"),
         [qsTr("Pick a token"), qsTr("Left, Right")],
         [qsTr("Pick a doubtful token"), qsTr("Ctrl+Left, Ctrl+Right")],
         [qsTr("Pick an alternative, and branch"), qsTr("Up, Down, Enter")]],
        [qsTr("Reading"),
         [qsTr("Scroll the chat"), qsTr("Page Up, Page Down")],
         [qsTr("Find in the chat"), qsTr("Ctrl+F")],
         [qsTr("Next or previous match"), qsTr("F3, Shift+F3")],
         [qsTr("Larger or smaller text"), qsTr("Ctrl++, Ctrl+−")],
         [qsTr("Normal text"), qsTr("Ctrl+0")]],
        [qsTr("Chats"),
         [qsTr("New chat"), qsTr("Ctrl+N")],
         [qsTr("Temporary chat"), qsTr("Ctrl+Shift+N")],
         [qsTr("Search the chats"), qsTr("Ctrl+K")],
         [qsTr("Show or hide the chats"), qsTr("Ctrl+B")],
         [qsTr("In the list: rename, delete, undo"), qsTr("F2, Del, Ctrl+Z")],
         [qsTr("In the list: select several"), qsTr("Shift+Up, Shift+Down, Ctrl+A")],
         [qsTr("In the list: pin or export"), qsTr("Space")]],
        [qsTr("Window"),
         [qsTr("Go to the next or previous control"), qsTr("Tab, Shift+Tab")],
         [qsTr("Choose a model"), qsTr("Ctrl+O")],
         [qsTr("Picking a file: type a path, go up"), qsTr("Ctrl+L, Alt+Up")],
         [qsTr("Picking a file: show hidden files"), qsTr("Ctrl+H")],
         [qsTr("Settings at hand"), qsTr("Ctrl+,")],
         [qsTr("More settings"), qsTr("Alt+S")],
         [qsTr("This list"), qsTr("F1, Ctrl+/")],
         [qsTr("Quit"), qsTr("Ctrl+Q")]]
    ]

    title: qsTr("Keyboard shortcuts")
    width: Math.min(Theme.scaled(480), roomAcross)
    height: Math.min(implicitHeight, roomDown)
    rightPadding: 6
    leftPadding: 6

    ScrollingPage {
        objectName: "shortcuts"
        anchors.fill: parent
        implicitHeight: contentHeight
        contentHeight: column.height
        Accessible.name: sheet.title

        Column {
            id: column

            x: 14
            width: parent.width - 28
            spacing: 14

            Repeater {
                model: sheet.visible ? sheet.groups : []

                Column {
                    id: group

                    required property var modelData

                    width: column.width
                    spacing: 6

                    Caption {
                        width: parent.width
                        text: group.modelData[0]
                        font.weight: Font.DemiBold
                    }

                    Repeater {
                        model: group.modelData.slice(1)

                        RowLayout {
                            id: line

                            required property var modelData

                            width: group.width

                            PlainLabel {
                                Layout.fillWidth: true
                                text: line.modelData[0]
                                wrapMode: Text.Wrap
                            }

                            PlainLabel {
                                objectName: "shortcutKeys"
                                text: line.modelData[1]
                                color: Theme.muted
                            }
                        }
                    }
                }
            }
        }
    }
}
